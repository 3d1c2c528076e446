#include "compare/noise.h"

#include <math.h>
#include <stdlib.h>

#define SAMPLING_SIGMAS 3.0
#define FALSE_ALARM_CHANCE 0.01 /* in a whole table */
#define PLAIN_STANDARD_ERRORS 5.0
#define ROUNDING (1 - 1e-9)

/* The least that a change must be: as a part of the larger total, and as a factor. */
struct floor {
    double part, factor;
};

static const struct floor floors[] = {
    [STEADY_AS_A_ROW] = { 0.05, 1.5 },
    [STEADY_AS_A_PEAK] = { 0.05, 1 },
    [STEADY_AS_A_COUNT] = { 0.01, 1.05 },
};

/* However steady the repeats are, less than this is not worth anyone's attention. */
static const struct floor floor_of_repeats = { 0.01, 1.05 };

static bool clears(const struct noise *noise, struct floor floor, const double amounts[SIDE_COUNT])
{
    double low = fmin(amounts[SIDE_BASE], amounts[SIDE_NEW]);
    double high = fmax(amounts[SIDE_BASE], amounts[SIDE_NEW]);
    return high > low && high - low >= floor.part * noise->whole * ROUNDING &&
           high >= low * floor.factor * ROUNDING;
}

/* A count of samples has a variance of that count, however quiet the machine is. */
static double sampling_variance(const struct noise *noise, const double amounts[SIDE_COUNT],
                                enum side side)
{
    return fabs(amounts[side]) * noise->sample_weights[side];
}

static enum outcome outcome_if(bool stands_out, const double amounts[SIDE_COUNT])
{
    if (isnan(amounts[SIDE_BASE]) || isnan(amounts[SIDE_NEW]))
        return OUTCOME_UNKNOWN;
    if (!stands_out)
        return OUTCOME_NOISE;
    return amounts[SIDE_NEW] > amounts[SIDE_BASE] ? OUTCOME_WORSE : OUTCOME_BETTER;
}

enum outcome judge_once(const struct noise *noise, const double amounts[SIDE_COUNT])
{
    double variance = sampling_variance(noise, amounts, SIDE_BASE) / noise->runs[SIDE_BASE] +
                      sampling_variance(noise, amounts, SIDE_NEW) / noise->runs[SIDE_NEW];
    double size = fabs(amounts[SIDE_NEW] - amounts[SIDE_BASE]);
    return outcome_if(clears(noise, floors[noise->steadiness], amounts) &&
                          size >= SAMPLING_SIGMAS * sqrt(variance) * ROUNDING,
                      amounts);
}

/* The chance that Student's t is further from 0: Abramowitz and Stegun, 26.7.3 and 26.7.4. */
static double chance_beyond(double t, double freedom)
{
    long degrees = lround(freedom), odd = degrees % 2;
    double angle = atan(t / sqrt(freedom)), cosine = cos(angle);
    double sum = 0, term = odd ? cosine : 1;
    for (long power = odd; power <= degrees - 2; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return 1 - (odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum);
}

enum outcome judge_repeats(const struct noise *noise, const double means[SIDE_COUNT],
                           const double scatter[SIDE_COUNT])
{
    if (!clears(noise, floor_of_repeats, means))
        return outcome_if(false, means);
    double freedom = noise->runs[SIDE_BASE] + noise->runs[SIDE_NEW] - 2, variance = 0;
    double pooled = (scatter[SIDE_BASE] + scatter[SIDE_NEW]) / freedom;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        double own = noise->runs[side] > 1 ? scatter[side] / (noise->runs[side] - 1) : pooled;
        variance += fmax(own, sampling_variance(noise, means, side)) / noise->runs[side];
    }
    double t = variance > 0 ? fabs(means[SIDE_NEW] - means[SIDE_BASE]) / sqrt(variance) : INFINITY;
    /* Two or three runs prove little to the test, which must not hide what one run would show. */
    bool is_plain = t >= PLAIN_STANDARD_ERRORS && is_flagged(judge_once(noise, means));
    return outcome_if(is_plain || chance_beyond(t, freedom) * fmax(noise->rows_tested, 1) <
                                      FALSE_ALARM_CHANCE,
                      means);
}

bool is_worth_testing(const struct noise *noise, const double amounts[SIDE_COUNT])
{
    return fmax(amounts[SIDE_BASE], amounts[SIDE_NEW]) >= floor_of_repeats.part * noise->whole;
}

char *describe_noise(const struct noise *noise, enum unit unit)
{
    struct floor floor = has_repeats(noise) ? floor_of_repeats : floors[noise->steadiness];
    char *size = xasprintf("at least %s (%.0f%% of the larger total) and a factor of %g",
                           format_in_words(floor.part * noise->whole, unit).text, floor.part * 100,
                           floor.factor);
    bool is_sampled = noise->sample_weights[SIDE_BASE] + noise->sample_weights[SIDE_NEW] > 0;
    char *rule =
        has_repeats(noise)
            ? xasprintf("With %.0f and %.0f runs, a change in the mean counts when it is %s, and "
                        "stands out from the spread of the runs (a t-test at %.0f%%, corrected for "
                        "testing %.0f rows). The rest is noise.",
                        noise->runs[SIDE_BASE], noise->runs[SIDE_NEW], size,
                        FALSE_ALARM_CHANCE * 100, fmax(noise->rows_tested, 1))
            : xasprintf("With one run a side, a change counts when it is %s%s. The rest is noise.",
                        size, is_sampled ? ", and 3 times the sampling error" : "");
    free(size);
    return rule;
}

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[] = {
        [OUTCOME_NOISE] = "noise",
        [OUTCOME_BETTER] = "better",
        [OUTCOME_WORSE] = "worse",
        [OUTCOME_UNKNOWN] = NULL,
    };
    return names[outcome];
}

double size_of_change(struct change change)
{
    return isnan(change_of(change)) ? fmax(change.amounts[SIDE_BASE], change.amounts[SIDE_NEW])
                                    : fabs(change_of(change));
}
