/* A run's cost, summed under the user's choices. Read-only once made; a new choice, a new one. */
#ifndef HOTLINE_ANALYSIS_ANALYSIS_H
#define HOTLINE_ANALYSIS_ANALYSIS_H

#include "analysis/charges.h"

struct scope {
    metric_id metric;
    const bool *threads; /* a flag for each thread, or NULL for all; the analysis keeps a copy */
    bool mine;
    enum bucket bucket; /* tallies hold only its cost; NO_BUCKET for all */
};

struct cost {
    double self;
    double total; /* with callees, recursion counted once; NAN when unknown */
};

/* One metric, by function, line and file. */
struct tally {
    metric_id metric;
    double listed; /* the self cost of the chosen threads, in every bucket */
    double whole;  /* the base of every share: `listed`, or the stated total if that is more */
    double on_no_function, on_no_line, on_no_file;
    bool has_totals, has_lines;
    bool from_stacks; /* then lines and files have totals too */
    struct cost *functions, *lines, *files;
};

struct family_cost {
    enum bucket bucket;
    const char *family;
    double amount;
};

/* What one function spent in one bucket, the native code under it included. */
struct hotspot {
    function_id function;
    struct placement placement; /* of its largest charge */
    double amount;
};

struct thread_cost {
    double amount;
    double buckets[BUCKET_COUNT];
};

/* How a metric divides into buckets: the chosen metric if it adds up, and otherwise time. */
struct breakdown {
    metric_id metric;
    enum scheme scheme;
    double listed, whole;
    double all_threads; /* `listed`, had every thread been chosen */
    double buckets[BUCKET_COUNT];
    ARRAY(struct family_cost) families; /* largest first */
    ARRAY(struct hotspot) hotspots;     /* in no order */
    struct thread_cost *threads;        /* of every thread, chosen or not */

    /* For each row, the largest charge of its largest bucket, or NO_ID. */
    charge_list charges;
    uint32_t *function_charges, *line_charges, *file_charges;
};

struct analysis {
    const struct run *run;
    const struct profile *profile;
    struct scope scope;
    const struct metric *metric;
    struct tally *tally;               /* of the chosen metric */
    struct tally *by_role[ROLE_COUNT]; /* NULL when not measured, and for ROLE_OTHER */
    struct breakdown breakdown;
    uint32_t *costly_line_counts; /* for each file */
};

/* The default metric, every thread and all code. */
struct scope default_scope(const struct profile *profile);

static inline bool scope_has_thread(const struct scope *scope, thread_id thread)
{
    return !scope->threads || (thread != NO_ID && scope->threads[thread]);
}

static inline bool scope_has_charge(const struct scope *scope, const struct charge *charge)
{
    return scope_has_thread(scope, charge->thread) &&
           (scope->bucket == NO_BUCKET || scope->bucket == charge->placement.bucket);
}

static inline const struct metric *breakdown_metric(const struct analysis *analysis)
{
    return &analysis->profile->metrics.items[analysis->breakdown.metric];
}

struct analysis *analysis_new(const struct run *run, struct scope scope);
void analysis_free(struct analysis *analysis);

/* Where a user would want to land: the row's hottest line. For a function without source, such as
 * a built-in, it is the place that calls it most. */
struct place hottest_place_of_function(const struct analysis *analysis, function_id function);
struct place hottest_place_of_file(const struct analysis *analysis, file_id file);

/* The innermost frame that is likely to have source, or NO_PLACE. */
struct place openable_place_of_stack(const struct analysis *analysis, stack_id stack);

/* An amount of time as a percentage of the run's. NAN when time was not measured. */
double time_percent(const struct analysis *analysis, double amount);

/* A line's figure in some role, or NAN when that was not measured. */
double line_figure(const struct analysis *analysis, line_id line, enum role role);

/* The same as a percentage of the run's time. */
double line_time_percent(const struct analysis *analysis, line_id line, enum role role);

/* As Scalene states it, or else the line's share of all GPU time, callees included. */
double line_gpu_percent(const struct analysis *analysis, line_id line);

#endif
