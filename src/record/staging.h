/* A private temporary folder for one recording: the Python code that it needs, and what each run
 * writes. src/record/launcher.py and python/hotline know these names too. */
#ifndef HOTLINE_RECORD_STAGING_H
#define HOTLINE_RECORD_STAGING_H

#include "base/array.h"
#include "base/error.h"

enum { LOG_LIMIT = 1 << 20 };

struct staging {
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

/* Close it whatever the result. */
bool staging_open(struct staging *staging, struct error *err);
void staging_close(struct staging *staging);

void staging_clear_run(const struct staging *staging);

/* The profiler's last error, or failing that its last line. Empty if it said nothing. */
char *staging_complaint(const struct staging *staging) NEVER_NULL;

#endif
