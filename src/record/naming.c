#include "record/naming.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "record/files.h"
#include "record/record.h"
#include "record/request.h"

enum { RUN_NUMBER_DIGITS = 3 }; /* more look like a date */

struct naming naming_from_path(const char *path)
{
    const char *name = path_base_name(path);
    const char *dot = *name ? strchr(name + 1, '.') : NULL;
    size_t length = dot ? (size_t)(dot - path) : strlen(path);
    return (struct naming){ .stem = span_dup(span_head(span_of(path), length)),
                            .extension = xstrdup(path + length) };
}

void naming_resume(struct naming *naming)
{
    struct span name, digits;
    uint32_t number;
    if (span_split_last(span_of(naming->stem), '-', &name, &digits) &&
        digits.length <= RUN_NUMBER_DIGITS && span_to_u32(digits, &number)) {
        naming->stem[name.length] = '\0';
        naming->first_number = number + 1;
    }
}

void naming_free(struct naming *naming)
{
    free(naming->stem);
    free(naming->extension);
}

static char *numbered(const struct naming *naming, unsigned number)
{
    return number ? xasprintf("%s-%u%s", naming->stem, number, naming->extension)
                  : xasprintf("%s%s", naming->stem, naming->extension);
}

void naming_start_series(struct naming *naming)
{
    naming->first_number = 1;
    for (unsigned number = 1; number < RECORD_REPEAT_LIMIT; number++) {
        char *path = numbered(naming, number);
        naming->first_number = file_exists(path) ? number + 1 : naming->first_number;
        free(path);
    }
}

static bool check_replaceable(const char *path, struct error *err)
{
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail(err, 0, "%s is not a regular file; give -o another name", path);
    char *snapshot = xasprintf("%s.source", path);
    char *request = xasprintf("%s/" REQUEST_FILE, snapshot);
    bool is_ours =
        !file_exists(snapshot) || file_exists(request) ||
        fail(err, 0, "%s was not made by hotline; move it, or give -o another name", snapshot);
    free(request);
    free(snapshot);
    return is_ours;
}

bool naming_check(const struct naming *naming, struct error *err)
{
    char *path = numbered(naming, 0);
    char *folder = path_folder(path);
    char *inside = xasprintf("%s/.", folder);
    bool is_usable;
    if (!*path_base_name(path) || strcmp(path, "-") == 0)
        is_usable = fail(err, 0, "-o needs the name of a file, which '%s' is not", path);
    else if (access(inside, W_OK | X_OK) != 0)
        is_usable =
            fail(err, 0, "cannot save in %s: %s; choose a place with -o", folder, strerror(errno));
    else
        is_usable = !naming->may_replace || check_replaceable(path, err);
    free(inside);
    free(folder);
    free(path);
    return is_usable;
}

/* 0, or why not as an errno. */
static int claim(const char *path)
{
    if (file_exists(path))
        return EEXIST;
    char *snapshot = xasprintf("%s.source", path);
    int cause = mkdir(snapshot, 0777) == 0 ? 0 : errno;
    free(snapshot);
    return cause;
}

char *naming_claim(const struct naming *naming, struct error *err)
{
    if (naming->may_replace)
        return naming_check(naming, err) ? numbered(naming, 0) : NULL;
    for (unsigned number = naming->first_number;; number = number ? number + 1 : 2) {
        char *path = numbered(naming, number);
        int cause = claim(path);
        if (cause == 0)
            return path;
        error_set(err, 0, "cannot save %s: %s", path, strerror(cause));
        free(path);
        if (cause != EEXIST)
            return NULL;
    }
}
