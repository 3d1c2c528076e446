/* A private temporary folder for one recording: the Python code that it needs, and what each run
 * writes. src/record/launcher.py and python/hotline know these names too. */
#ifndef HOTLINE_RECORD_WORKSPACE_H
#define HOTLINE_RECORD_WORKSPACE_H

#include "base/array.h"
#include "base/error.h"

struct workspace {
    char *folder;
    char *launcher, *sampler; /* scripts */
    char *run;                /* the folder of those below, emptied before each run */
    char *profile;            /* of the whole program */
    char *marked;             /* what hotline.profile measured */
    char *operations;         /* what hotline.operation timed */
    char *raw;                /* a profiler's own form of the profile */
    char *log;                /* what the profiler said */
    char *lock;               /* held by the launcher while it runs */
    string_list environment;  /* that makes the hotline module importable, and points it here */
};

/* Close the workspace whatever the result. */
bool workspace_open(struct workspace *workspace, struct error *err);
void workspace_close(struct workspace *workspace);

void workspace_clear_run(const struct workspace *workspace);

/* The profiler's last error, or failing that its last line. Empty if it said nothing. */
char *workspace_complaint(const struct workspace *workspace) NEVER_NULL;

#endif
