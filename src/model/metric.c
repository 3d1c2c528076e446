#include "model/metric.h"

#include <string.h>

enum { LONGEST_TITLE = 12 };

const struct role_traits roles[ROLE_COUNT] = {
    [ROLE_TIME] = { "time", "Time", UNIT_SECONDS },
    [ROLE_PYTHON_TIME] = { "python-time", "Python", UNIT_SECONDS, .is_detail = true },
    [ROLE_NATIVE_TIME] = { "native-time", "Native", UNIT_SECONDS, .is_detail = true },
    [ROLE_SYSTEM_TIME] = { "system-time", "System", UNIT_SECONDS, .is_detail = true },
    [ROLE_HITS] = { "hits", "Hits", UNIT_COUNT },
    [ROLE_PEAK_MEMORY] = { "peak-memory", "Peak", UNIT_BYTES, .takes_maximum = true },
    [ROLE_AVERAGE_MEMORY] = { "average-memory", "Average", UNIT_BYTES, .takes_maximum = true,
                              .is_detail = true },
    [ROLE_ALLOCATED] = { "allocated", "Allocated", UNIT_BYTES },
    [ROLE_PYTHON_ALLOCATED] = { "python-allocated", "Python", UNIT_BYTES, .is_detail = true },
    [ROLE_ALLOCATIONS] = { "allocations", "Allocations", UNIT_COUNT },
    [ROLE_LIVE_MEMORY] = { "in-use", "In use", UNIT_BYTES },
    [ROLE_COPIED] = { "copied", "Copied", UNIT_BYTES },
    [ROLE_GPU_TIME] = { "gpu", "GPU", UNIT_SECONDS },
    [ROLE_GPU_PERCENT] = { "gpu-percent", "GPU", UNIT_PERCENT, .takes_maximum = true,
                           .is_detail = true },
    [ROLE_GPU_MEMORY] = { "gpu-memory", "GPU mem", UNIT_BYTES, .takes_maximum = true },
    [ROLE_OTHER] = { "count", "Self", UNIT_COUNT },
};

const char *title_of_metric(const struct metric *metric)
{
    bool is_unexplained =
        metric->role == ROLE_OTHER || (metric->role == ROLE_TIME && metric->unit == UNIT_COUNT);
    if (is_unexplained)
        return strlen(metric->name) <= LONGEST_TITLE ? metric->name : "Count";
    if (metric->unit == UNIT_SAMPLES)
        return "Samples";
    return roles[metric->role].title;
}
