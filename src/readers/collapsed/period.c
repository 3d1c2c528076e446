#include "readers/collapsed/period.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHORTEST_PERIOD = 1000,
    SHORTEST_UNMARKED_PERIOD = 100000,
    SHORTEST_VARYING_PERIOD = 10000,
    ROWS_FOR_EVIDENCE = 10,
};

static double common_divisor(const figures *weights)
{
    double divisor = 0;
    for (size_t i = 0; i < weights->count && (i == 0 || divisor > 1); i++) {
        for (double other = weights->items[i]; other >= 1;) {
            double remainder = fmod(divisor, other);
            divisor = other;
            other = remainder;
        }
    }
    return divisor;
}

static int by_size(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

static double lower_median(const figures *weights)
{
    double *sorted = xcalloc(weights->count, sizeof *sorted);
    memcpy(sorted, weights->items, weights->count * sizeof *sorted);
    array_sort(sorted, weights->count, sizeof *sorted, by_size);
    double median = sorted[(weights->count - 1) / 2];
    free(sorted);
    return median;
}

double estimate_period(const figures *weights, bool is_perf)
{
    if (weights->count < (is_perf ? 1 : ROWS_FOR_EVIDENCE))
        return 1;
    double divisor = common_divisor(weights);
    if (divisor >= (is_perf ? SHORTEST_PERIOD : SHORTEST_UNMARKED_PERIOD))
        return divisor;
    /* The period varies. Most stacks are seen once or twice, so this errs towards more noise. */
    double median = lower_median(weights);
    return median >= (is_perf ? SHORTEST_VARYING_PERIOD : SHORTEST_UNMARKED_PERIOD) ? median : 1;
}
