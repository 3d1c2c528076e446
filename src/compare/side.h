/* One side of a comparison: a run, or repeated runs of one program. */
#ifndef HOTLINE_COMPARE_SIDE_H
#define HOTLINE_COMPARE_SIDE_H

#include "analysis/run.h"
#include "model/copy.h"

enum side { SIDE_BASE, SIDE_NEW, SIDE_COUNT };

static inline enum side other_side(enum side side)
{
    return side == SIDE_BASE ? SIDE_NEW : SIDE_BASE;
}

/* What it points to is borrowed, and outlives the comparison; the array of runs need not. */
struct side_input {
    struct run *const *runs;
    size_t count;

    /* As for run_new: for the mean of repeats, or a run with its bare addresses gathered. */
    const char *path;
    const struct rules *rules;
    const struct source_options *sources;
};

struct repeat {
    const struct run *run;
    struct translation ids; /* in the mean */
};

struct run_set {
    const struct run *run; /* the only one, or else the mean */
    const struct profile *profile;
    ARRAY(struct repeat) repeats; /* empty when the only run serves as it is */
    struct run *mean;
};

/* Fails for repeats that were not recorded alike. Free the set whatever the result. */
bool run_set_init(struct run_set *set, const struct side_input *input, struct error *err);
void run_set_free(struct run_set *set);

static inline size_t run_set_size(const struct run_set *set)
{
    return set->repeats.count ? set->repeats.count : 1;
}

static inline const struct run *run_set_member(const struct run_set *set, size_t index)
{
    return set->repeats.count ? set->repeats.items[index].run : set->run;
}

/* "base" or "new". */
const char *side_name(enum side side);

#endif
