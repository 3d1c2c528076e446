#include "record/workspace.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/embedded.h"
#include "base/path.h"
#include "record/files.h"

enum { LOG_LIMIT = 1 << 20, COMPLAINT_LIMIT = 200 };

/* Its name keeps what is in it from being taken for the user's own code. */
#define LIBRARY "site-packages"

static bool unpack(const struct workspace *workspace, const char *prefix, const char *new_prefix,
                   struct error *err)
{
    bool written = true;
    for (const struct embedded_file *file = NULL;
         written && (file = embedded_next(prefix, file));) {
        char *path = xasprintf("%s/" LIBRARY "/%s%s", workspace->folder, new_prefix,
                               file->path + strlen(prefix));
        written = file_create(path, file->content, err);
        free(path);
    }
    return written;
}

static void name_contents(struct workspace *workspace)
{
    const char *folder = workspace->folder;
    workspace->launcher = xasprintf("%s/" LIBRARY "/hotline_launcher.py", folder);
    workspace->sampler = xasprintf("%s/" LIBRARY "/hotline_sampler.py", folder);
    const char *run = workspace->run = xasprintf("%s/run", folder);
    workspace->profile = xasprintf("%s/profile.json", run); /* Scalene insists on the ending */
    workspace->marked = xasprintf("%s/marked.prof", run);
    workspace->operations = xasprintf("%s/operations.jsonl", run);
    workspace->raw = xasprintf("%s/raw", run);
    workspace->log = xasprintf("%s/log", run);
    workspace->lock = xasprintf("%s/lock", run);

    const char *search_path = getenv("PYTHONPATH");
    bool has_path = search_path && *search_path;
    string_list_add(&workspace->environment, "PYTHONPATH=%s/" LIBRARY "%s%s", folder,
                    has_path ? ":" : "", has_path ? search_path : "");
    string_list_add(&workspace->environment, "HOTLINE_RECORDING=%s", run);
}

bool workspace_open(struct workspace *workspace, struct error *err)
{
    *workspace = (struct workspace){ 0 };
    const char *parent = getenv("TMPDIR");
    if (!parent || parent[0] != '/' || strchr(parent, ':'))
        parent = "/tmp";
    char *folder = xasprintf("%s/hotline-XXXXXX", parent);
    if (!mkdtemp(folder)) {
        error_set(err, 0, "cannot make a folder in %s: %s; set TMPDIR", parent, strerror(errno));
        free(folder);
        return false;
    }
    workspace->folder = folder;
    name_contents(workspace);
    workspace_clear_run(workspace);
    return unpack(workspace, "python/", "", err) &&
           unpack(workspace, "src/record/", "hotline_", err);
}

void workspace_close(struct workspace *workspace)
{
    if (workspace->folder)
        remove_tree(workspace->folder);
    char *paths[] = { workspace->folder,     workspace->launcher, workspace->sampler,
                      workspace->run,        workspace->profile,  workspace->marked,
                      workspace->operations, workspace->raw,      workspace->log,
                      workspace->lock };
    for (size_t i = 0; i < COUNT(paths); i++)
        free(paths[i]);
    string_list_free(&workspace->environment);
}

void workspace_clear_run(const struct workspace *workspace)
{
    remove_tree(workspace->run);
    mkdir(workspace->run, 0700);
}

char *workspace_complaint(const struct workspace *workspace)
{
    struct buffer log = { 0 };
    struct error ignored;
    struct span last = SPAN(""), last_error = SPAN("");
    if (file_read(workspace->log, LOG_LIMIT, &log, &ignored)) {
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
