/* One metric of one input, reduced to what conclusions are drawn from. */
#ifndef HOTLINE_ANALYSIS_FINDINGS_DIGEST_H
#define HOTLINE_ANALYSIS_FINDINGS_DIGEST_H

#include "analysis/analysis.h"

/* Some of the cost: a set of buckets, perhaps narrowed to one family or rule. */
struct part {
    unsigned buckets;
    const char *family;      /* or NULL for all */
    const struct rule *rule; /* that placed it, or NULL for all */
};

#define ONLY(bucket) (1U << (bucket))
#define HELD (ONLY(BUCKET_PYTHON_CPU) | ONLY(BUCKET_NATIVE_HOLD) | ONLY(BUCKET_NATIVE_UNKNOWN))
#define RELEASED (ONLY(BUCKET_NATIVE_RELEASE) | ONLY(BUCKET_IO_WAIT))
#define EVERY_BUCKET (~0U)

/* The charges that one rule put in one family. */
struct group {
    struct placement placement;
    double amount;
};

/* The user's function that a part is most down to. */
struct culprit {
    struct place place; /* its hottest line in that part; NO_PLACE when there is no such cost */
    double amount, share;
    double amount_on_line;
    struct placement placement; /* of its largest charge */
};

struct sought_culprit {
    struct part part;
    struct culprit culprit;
};

struct digest {
    const struct analysis *analysis;
    const struct profile *profile;
    size_t input;
    const struct metric *metric;
    enum scheme scheme;

    /* Of the chosen threads. */
    double listed, whole;
    double buckets[BUCKET_COUNT];
    size_t parked_threads, working_threads;
    thread_id supervisor; /* works, but mostly waits for the others; or NO_ID */

    /* Of those that are not parked, less the supervisor's waits for them. */
    double working;
    charge_list charges; /* on the user's own functions and lines */
    ARRAY(struct group) groups;
    ARRAY(struct sought_culprit) *sought; /* a cache, for several items ask about one part */
};

/* Of time, or of the default metric in a profile without it. */
struct digest digest_new(const struct analysis *analysis, size_t input);
struct digest digest_of_metric(const struct analysis *analysis, size_t input, metric_id metric);
void digest_free(struct digest *digest);

static inline bool digest_is_of_time(const struct digest *digest)
{
    return digest->metric->role == ROLE_TIME;
}

/* In percent of the listed cost of the threads that are not parked. */
double digest_share(const struct digest *digest, struct part part);

/* The family of the part's largest group; empty when there is none. */
const char *main_family(const struct digest *digest, struct part part);

/* A culprit's share is of the whole run, the unlisted rest included and parked threads aside. */
struct culprit find_culprit(const struct digest *digest, struct part part);
struct culprit find_hottest_line(const struct digest *digest);

/* What one function spent in a part. */
double function_cost(const struct digest *digest, function_id function, struct part part);

#endif
