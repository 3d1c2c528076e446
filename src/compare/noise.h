/* Whether a change stands out from noise. doc/comparing.md gives the rules and their reasons. */
#ifndef HOTLINE_COMPARE_NOISE_H
#define HOTLINE_COMPARE_NOISE_H

#include "compare/side.h"

enum outcome {
    OUTCOME_NOISE,
    OUTCOME_BETTER,
    OUTCOME_WORSE,
    OUTCOME_UNKNOWN, /* an amount is missing, or more of it is neither good nor bad */
};

struct change {
    double amounts[SIDE_COUNT]; /* for each run; NAN when unknown */
    enum outcome outcome;
};

/* How much a kind of figure varies between runs of the same code. */
enum steadiness {
    STEADY_AS_A_ROW,
    STEADY_AS_A_PEAK, /* and a total whose change the flagged rows explain */
    STEADY_AS_A_COUNT,
};

struct noise {
    enum steadiness steadiness;
    double whole;                      /* the larger total */
    double sample_weights[SIDE_COUNT]; /* in one run; 0 when not sampled */
    double runs[SIDE_COUNT];
    double rows_tested; /* that are large enough to be flagged */
};

static inline double change_of(struct change change)
{
    return change.amounts[SIDE_NEW] - change.amounts[SIDE_BASE];
}

/* For ranking: where one amount is unknown, the other. */
double size_of_change(struct change change);

static inline bool is_flagged(enum outcome outcome)
{
    return outcome == OUTCOME_BETTER || outcome == OUTCOME_WORSE;
}

static inline bool has_repeats(const struct noise *noise)
{
    return noise->runs[SIDE_BASE] > 1 || noise->runs[SIDE_NEW] > 1;
}

/* By the rule for one run a side. */
enum outcome judge_once(const struct noise *noise, const double amounts[SIDE_COUNT]);

/* By the spread of the runs. `scatter` is each side's sum of squared distances from its mean. */
enum outcome judge_repeats(const struct noise *noise, const double means[SIDE_COUNT],
                           const double scatter[SIDE_COUNT]);

/* Whether a row counts among those that repeats put to the test. */
bool is_worth_testing(const struct noise *noise, const double amounts[SIDE_COUNT]);

/* The rule for rows, in a sentence that the caller frees. */
char *describe_noise(const struct noise *noise, enum unit unit);

/* "noise", "better" or "worse"; NULL when unknown. */
const char *outcome_name(enum outcome outcome);

#endif
