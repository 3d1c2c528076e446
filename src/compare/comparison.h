/* What changed between two sides, under the user's choices. Read-only once made; a new choice, a
 * new one, on the same pairing. */
#ifndef HOTLINE_COMPARE_COMPARISON_H
#define HOTLINE_COMPARE_COMPARISON_H

#include "analysis/findings.h"
#include "compare/noise.h"
#include "compare/pairing.h"

struct row_ref {
    enum row_kind kind;
    uint32_t row;
};

typedef ARRAY(struct row_ref) row_list;

struct comparison {
    const struct pairing *pairing;
    struct analysis *analyses[SIDE_COUNT]; /* of the mean, where a side has repeats */
    struct findings *findings[SIDE_COUNT];

    /* Unlike units cannot be subtracted, so those are compared as percentages of each run. */
    bool of_shares;
    enum unit unit;            /* of the rows */
    double scales[SIDE_COUNT]; /* turn an analysis's amounts into that unit */

    struct noise noise;  /* of functions, lines and files */
    struct change total; /* each side in its own unit */
    struct change peak_memory;
    struct change *changes[ROW_KIND_COUNT]; /* self cost, for each row; leaks have none */
    double largest_changes[ROW_KIND_COUNT];

    row_list better, worse; /* the rows that best tell the story; largest first */
    bool moved_together;    /* as on a slower or faster machine */
    bool knows_leaks;       /* both sides looked for them */
};

/* Each scope is of its side's run in the pairing. NULL when the two metrics measure unlike things,
 * such as time and memory. */
struct comparison *comparison_new(const struct pairing *pairing,
                                  const struct scope scopes[SIDE_COUNT], struct error *err);
void comparison_free(struct comparison *comparison);

/* The metric of another profile that measures the same thing, or NO_ID. */
metric_id counterpart_metric(const struct profile *profile, metric_id metric,
                             const struct profile *other);

/* Two formats may have different defaults, and still a metric in common. The new side leads. */
void agree_on_metric(const struct pairing *pairing, struct scope scopes[SIDE_COUNT]);

/* The same choices in another profile, with threads found by name. Its metric is NO_ID when it
 * has none to match. The caller frees its threads. */
struct scope counterpart_scope(const struct profile *profile, struct scope scope,
                               const struct profile *other);

/* Judges any two amounts taken from the sides' analyses, such as a stack's or a thread's. The
 * result is in the comparison's unit. It knows no spread, so repeats get the rule for one run. */
struct change compare_amounts(const struct comparison *comparison, double base, double now);

/* A function's, line's or file's cost with its callees, judged in the same way. */
struct change compare_totals(const struct comparison *comparison, enum row_kind kind, uint32_t row);

/* A bucket's cost in the breakdowns' own unit; NAN where the two differ in that. */
struct change compare_buckets(const struct comparison *comparison, enum bucket bucket);

/* From 0 to 1, on one scale for both sides, so that a longer bar is more time. */
double bucket_bar_length(const struct comparison *comparison, enum bucket bucket, enum side side);

/* The function, line or file's cost in one side's analysis; zero where the side lacks it. */
struct cost side_cost(const struct comparison *comparison, struct row_ref ref, enum side side);

/* Where a user would want to land on a side: for a function or a file, its line that changed most.
 * NO_PLACE when the side does not have the row. */
struct place landing_place(const struct comparison *comparison, struct row_ref ref, enum side side);

static inline struct change change_in(const struct comparison *comparison, struct row_ref ref)
{
    return comparison->changes[ref.kind][ref.row];
}

static inline size_t comparison_row_count(const struct comparison *comparison, enum row_kind kind)
{
    return matching_row_count(&comparison->pairing->of[kind]);
}

static inline enum unit unit_of_rows(const struct comparison *comparison, enum row_kind kind)
{
    return kind == ROW_OPERATION ? UNIT_SECONDS
           : kind == ROW_COUNTER ? UNIT_COUNT
                                 : comparison->unit;
}

static inline bool is_waiting_bucket(enum bucket bucket)
{
    return bucket == BUCKET_IO_WAIT || bucket == BUCKET_WAITING;
}

#endif
