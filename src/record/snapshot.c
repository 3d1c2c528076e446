#include "record/snapshot.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"
#include "record/files.h"
#include "record/request.h"
#include "source/ownership.h"

enum { SOURCE_SIZE_LIMIT = 16 << 20 };

const char *path_in_snapshot(const char *recorded)
{
    const char *relative = recorded + strspn(recorded, "/");
    struct span rest = span_of(relative);
    for (struct span part; span_next_field(&rest, '/', &part);)
        if (span_is(part, ".."))
            return NULL;
    return *relative ? relative : NULL;
}

/* A flag for each file of the profile. */
static bool *find_own_files(const struct profile *profile, struct sources *sources,
                            const struct source_options *options)
{
    bool *is_own_function = find_own_functions(profile, sources, options);
    bool *is_own = xcalloc(profile->files.count + 1, sizeof *is_own);
    for (function_id function = 0; function < profile->functions.count; function++) {
        file_id file = profile->functions.items[function].file;
        if (file != NO_ID && is_own_function[function])
            is_own[file] = true;
    }
    free(is_own_function);
    for (file_id file = 0; file < profile->files.count; file++)
        if (profile->files.items[file].source.count) /* Scalene embeds only the user's files */
            is_own[file] = true;
    return is_own;
}

/* A file that is gone or unreadable by now is left out. */
static bool copy_source(const char *local, const char *recorded, const char *snapshot,
                        struct error *err)
{
    const char *relative = path_in_snapshot(recorded);
    if (!local || !relative)
        return true;
    char *path = xasprintf("%s/%s", snapshot, relative);
    struct buffer text = { 0 };
    bool is_done = file_exists(path) || !file_read(local, SOURCE_SIZE_LIMIT, &text, err) ||
                   file_create(path, buffer_span(&text), err);
    buffer_free(&text);
    free(path);
    return is_done;
}

static bool write_snapshot(const struct profile *profile, const char *snapshot, const char *request,
                           struct error *err)
{
    char *request_path = xasprintf("%s/" REQUEST_FILE, snapshot);
    bool written = file_create(request_path, span_of(request), err);
    free(request_path);

    const struct source_options options = { 0 };
    struct sources *sources = sources_new(profile, NULL, &options);
    bool *is_own = find_own_files(profile, sources, &options);
    for (file_id file = 0; written && file < profile->files.count; file++)
        if (is_own[file])
            written = copy_source(sources_working_path(sources, file), profile_path(profile, file),
                                  snapshot, err);
    free(is_own);
    sources_free(sources);
    return written;
}

static bool move(const char *from, const char *to, struct error *err)
{
    return rename(from, to) == 0 || fail(err, 0, "cannot save %s: %s", to, strerror(errno));
}

static bool save_through(const char *staging, const struct profile *profile, const char *from,
                         const char *path, const char *request, struct error *err)
{
    char *new_profile = xasprintf("%s/profile", staging);
    char *new_snapshot = xasprintf("%s/source", staging);
    char *snapshot = xasprintf("%s.source", path);
    bool saved = file_copy(from, new_profile, err) &&
                 write_snapshot(profile, new_snapshot, request, err) &&
                 move(new_profile, path, err);
    if (saved) {
        remove_tree(snapshot);
        saved = move(new_snapshot, snapshot, err);
    } else {
        rmdir(snapshot); /* if it was made only to claim the name */
    }
    free(snapshot);
    free(new_snapshot);
    free(new_profile);
    return saved;
}

bool save_with_source(const struct profile *profile, const char *from, const char *path,
                      const char *request, struct error *err)
{
    char *folder = path_folder(path);
    char *staging = xasprintf("%s/.hotline-XXXXXX", folder);
    bool saved = mkdtemp(staging) || fail(err, 0, "cannot save %s: %s", path, strerror(errno));
    if (saved) {
        saved = save_through(staging, profile, from, path, request, err);
        remove_tree(staging);
    }
    free(staging);
    free(folder);
    return saved;
}
