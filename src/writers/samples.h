/* A profile's samples, as the writers of stacks need them. */
#ifndef HOTLINE_WRITERS_SAMPLES_H
#define HOTLINE_WRITERS_SAMPLES_H

#include "base/error.h"
#include "model/profile.h"

/* Whether the metric's cost is on stacks, and not on lines or functions. */
bool is_on_stacks(const struct metric *metric);

/* Fails unless the default metric is. `format` is what was to be written. */
bool require_stacks(const struct profile *profile, const char *format, struct error *err);

/* In an order that depends only on names: by thread, then by stack, callers first. Those with
 * neither are left out. */
id_list order_samples(const struct profile *profile);

/* What that leaves out, and whatever the stated total has over the samples. */
double unplaced_cost(const struct profile *profile, const struct metric *metric);

/* Seconds become whole nanoseconds, which also hides the order in which they were added. */
double written_amount(const struct metric *metric, double amount);

struct function function_or_unknown(const struct profile *profile, function_id function);

#endif
