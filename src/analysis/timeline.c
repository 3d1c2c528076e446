#include "analysis/timeline.h"

#include <math.h>

static size_t first_point_from(const struct profile *profile, uint64_t line)
{
    size_t low = 0, high = profile->memory_points.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (profile->memory_points.items[middle].line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct timeline timeline_of(const struct profile *profile, line_id line)
{
    size_t first = first_point_from(profile, line);
    size_t count = first_point_from(profile, (uint64_t)line + 1) - first;
    return (struct timeline){ count ? &profile->memory_points.items[first] : NULL, count };
}

double timeline_span(const struct profile *profile)
{
    struct timeline run = timeline_of(profile, NO_ID);
    return fmax(fmax(profile->recording.elapsed, 0),
                run.count ? run.points[run.count - 1].seconds : 0);
}

void timeline_levels(struct timeline timeline, double span, bool holds, double *levels,
                     size_t count)
{
    size_t next = 0;
    double last = 0;
    for (size_t step = 0; step < count; step++) {
        double end = step + 1 == count ? INFINITY : span * (double)(step + 1) / (double)count;
        levels[step] = holds && next < timeline.count ? last : 0;
        for (; next < timeline.count && timeline.points[next].seconds < end; next++) {
            last = timeline.points[next].bytes;
            levels[step] = fmax(levels[step], last);
        }
    }
}
