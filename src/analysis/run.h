/* A profile, with all that is known about it whatever the user chooses to look at. */
#ifndef HOTLINE_ANALYSIS_RUN_H
#define HOTLINE_ANALYSIS_RUN_H

#include "analysis/classify.h"

struct run {
    char *name; /* as the user gave it */
    struct profile *profile;
    struct sources *sources;
    bool *is_mine; /* for each function */
    struct classification *classification;
    uint8_t *stack_marks; /* for each stack: see outermost.h */
};

/* Takes over the profile. `path` is NULL for one that is not in a file. */
struct run *run_new(const char *name, const char *path, struct profile *profile,
                    const struct rules *rules, const struct source_options *options);
void run_free(struct run *run);

#endif
