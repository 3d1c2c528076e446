/* Compares a figure with a threshold. Figures are sums of rounded parts, so one that is meant to be
 * on the threshold may miss it by a hair. NAN meets no threshold. */
#ifndef HOTLINE_ANALYSIS_LIMIT_H
#define HOTLINE_ANALYSIS_LIMIT_H

#include <stdbool.h>

#define ROUNDING_SLACK 1e-9

static inline bool reaches(double figure, double threshold)
{
    return figure >= threshold - ROUNDING_SLACK;
}

static inline bool exceeds(double figure, double threshold)
{
    return figure > threshold + ROUNDING_SLACK;
}

#endif
