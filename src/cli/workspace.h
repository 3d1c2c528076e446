/* The rules and the runs that the options name. */
#ifndef HOTLINE_CLI_WORKSPACE_H
#define HOTLINE_CLI_WORKSPACE_H

#include "base/progress.h"
#include "cli/options.h"

struct run_origin {
    struct input_file file;
    size_t run; /* that it went into */
};

struct workspace {
    const struct options *options; /* borrowed */
    struct rules *rules;
    ARRAY(struct run *) runs;         /* the base side first; with --merge, one for each side */
    size_t base_count;                /* 0 outside a comparison */
    ARRAY(struct run_origin) origins; /* the files behind the runs; none for the demo */
    struct arena paths;
};

/* NULL on failure. `progress` may be zeroed. */
struct workspace *workspace_load(const struct options *options, struct progress progress,
                                 struct error *err);
void workspace_free(struct workspace *workspace);

/* Reads one more file, as the last run. */
bool workspace_add(struct workspace *workspace, const char *path, struct progress progress,
                   struct error *err);

/* False for the demo and for standard input. */
bool workspace_can_reload(const struct workspace *workspace, size_t run);

/* Reads a run's files again, and puts the result in its place. Gives the old run, which the caller
 * frees; or NULL, with nothing changed. */
struct run *workspace_reload(struct workspace *workspace, size_t run, struct progress progress,
                             struct error *err);

/* What --metric, --thread and --mine choose in a run. On success, call scope_free. */
bool choose_scope(const struct options *options, const struct run *run, struct scope *scope,
                  struct error *err);
void scope_free(struct scope *scope);

#endif
