/* The memory footprint over time. */
#ifndef HOTLINE_ANALYSIS_TIMELINE_H
#define HOTLINE_ANALYSIS_TIMELINE_H

#include "model/profile.h"

struct timeline {
    const struct memory_point *points; /* by time */
    size_t count;
};

/* The moments at which a line allocated; for NO_ID, the run's own timeline. */
struct timeline timeline_of(const struct profile *profile, line_id line);

/* The seconds that a chart of the run should span. */
double timeline_span(const struct profile *profile);

/* The largest footprint in each of `count` equal steps of `span`. With `holds`, a step without a
 * point keeps the last level, up to the last point; otherwise it is 0. */
void timeline_levels(struct timeline timeline, double span, bool holds, double *levels,
                     size_t count);

#endif
