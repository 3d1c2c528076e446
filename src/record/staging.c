#include "record/staging.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/embedded.h"
#include "base/path.h"
#include "record/files.h"

enum { COMPLAINT_LIMIT = 200 };

/* Its name keeps what is in it from being taken for the user's own code. */
#define LIBRARY "site-packages"

static bool unpack(const struct staging *staging, const char *prefix, const char *new_prefix,
                   struct error *err)
{
    bool written = true;
    for (const struct embedded_file *file = NULL;
         written && (file = embedded_next(prefix, file));) {
        char *path = xasprintf("%s/" LIBRARY "/%s%s", staging->folder, new_prefix,
                               file->path + strlen(prefix));
        written = file_create(path, file->content, err);
        free(path);
    }
    return written;
}

static void name_contents(struct staging *staging)
{
    const char *folder = staging->folder;
    staging->launcher = xasprintf("%s/" LIBRARY "/hotline_launcher.py", folder);
    staging->sampler = xasprintf("%s/" LIBRARY "/hotline_sampler.py", folder);
    const char *run = staging->run = xasprintf("%s/run", folder);
    staging->profile = xasprintf("%s/profile.json", run); /* Scalene insists on the ending */
    staging->marked = xasprintf("%s/marked.prof", run);
    staging->operations = xasprintf("%s/operations.jsonl", run);
    staging->raw = xasprintf("%s/raw", run);
    staging->log = xasprintf("%s/log", run);
    staging->lock = xasprintf("%s/lock", run);

    const char *search_path = getenv("PYTHONPATH");
    bool has_path = search_path && *search_path;
    string_list_add(&staging->environment, "PYTHONPATH=%s/" LIBRARY "%s%s", folder,
                    has_path ? ":" : "", has_path ? search_path : "");
    string_list_add(&staging->environment, "HOTLINE_RECORDING=%s", run);
}

bool staging_open(struct staging *staging, struct error *err)
{
    *staging = (struct staging){ 0 };
    const char *parent = getenv("TMPDIR");
    if (!parent || parent[0] != '/' || strchr(parent, ':'))
        parent = "/tmp";
    char *folder = xasprintf("%s/hotline-XXXXXX", parent);
    if (!mkdtemp(folder)) {
        error_set(err, 0, "cannot make a folder in %s: %s; set TMPDIR", parent, strerror(errno));
        free(folder);
        return false;
    }
    staging->folder = folder;
    name_contents(staging);
    staging_clear_run(staging);
    return unpack(staging, "python/", "", err) && unpack(staging, "src/record/", "hotline_", err);
}

void staging_close(struct staging *staging)
{
    if (staging->folder)
        remove_tree(staging->folder);
    char *paths[] = { staging->folder,  staging->launcher, staging->sampler,    staging->run,
                      staging->profile, staging->marked,   staging->operations, staging->raw,
                      staging->log,     staging->lock };
    for (size_t i = 0; i < COUNT(paths); i++)
        free(paths[i]);
    string_list_free(&staging->environment);
}

void staging_clear_run(const struct staging *staging)
{
    remove_tree(staging->run);
    mkdir(staging->run, 0700);
}

char *staging_complaint(const struct staging *staging)
{
    struct buffer log = { 0 };
    struct error ignored;
    struct span last = SPAN(""), last_error = SPAN("");
    if (file_read(staging->log, LOG_LIMIT, &log, &ignored)) {
        struct span rest = buffer_span(&log);
        for (struct span line; span_next_line(&rest, &line);) {
            line = span_trim(line);
            if (line.length)
                last = line;
            if (span_contains(line, "Error:") && !span_is(line, "Error:"))
                last_error = line;
        }
    }
    char *complaint = span_dup(span_head(last_error.length ? last_error : last, COMPLAINT_LIMIT));
    buffer_free(&log);
    return complaint;
}
