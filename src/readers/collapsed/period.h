/* perf weighs a stack by its events' periods. Noise depends on how many samples that is. */
#ifndef HOTLINE_READERS_COLLAPSED_PERIOD_H
#define HOTLINE_READERS_COLLAPSED_PERIOD_H

#include "model/metric.h"

/* What one sample is worth among these sums of periods, or 1 if they look like plain counts.
 * Without `is_perf` it takes more evidence. */
double estimate_period(const figures *weights, bool is_perf);

#endif
