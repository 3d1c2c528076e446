#include "readers/operations/operation_records.h"

#include <math.h>

const char *const record_field_names[FIELD_COUNT] = {
    [FIELD_DURATION] = "duration_ms", [FIELD_THROUGHPUT] = "throughput",
    [FIELD_MEMORY] = "memory_usage",  [FIELD_SUCCESS] = "success_rate",
    [FIELD_OPERATION] = "operation",
};

/* Far beyond any measurement, and small enough that no sum overflows. */
#define LARGEST_VALUE 1e30

static void add_to_mean(struct mean *mean, double value)
{
    if (isnan(value))
        return;
    mean->sum += value;
    mean->count++;
}

bool add_operation_record(struct builder *out, struct span name,
                          const double values[FIGURE_FIELD_COUNT], long line, struct error *err)
{
    for (size_t field = 0; field < FIGURE_FIELD_COUNT; field++)
        if (values[field] < 0 || values[field] > LARGEST_VALUE)
            return fail(err, line, "%s is %g, which cannot be a measurement",
                        record_field_names[field], values[field]);
    if (values[FIELD_SUCCESS] > 1)
        return fail(err, line, "success_rate is %g; write it from 0 to 1", values[FIELD_SUCCESS]);
    struct operation *operation = builder_operation(out, name);
    operation_add_duration(operation, values[FIELD_DURATION] / 1000);
    add_to_mean(&operation->throughput, values[FIELD_THROUGHPUT]);
    add_to_mean(&operation->memory, values[FIELD_MEMORY]);
    add_to_mean(&operation->success, values[FIELD_SUCCESS]);
    return true;
}

bool finish_operation_records(struct builder *out, size_t skipped, struct error *err)
{
    if (builder_profile(out)->operations.count == 0)
        return fail(err, 0, "nothing was recorded: no row has both an operation and a duration_ms");
    if (skipped)
        builder_add_caveat(out, "Skipped %zu %s without an operation or a duration.", skipped,
                           skipped == 1 ? "row" : "rows");
    state_operation_time(out);
    return true;
}

void state_operation_time(struct builder *out)
{
    const struct profile *profile = builder_profile(out);
    double total = 0;
    for (size_t i = 0; i < profile->operations.count; i++)
        total += profile->operations.items[i].total;
    builder_state_total(out, builder_metric(out, ROLE_TIME), total);
    builder_recording(out)->waits = WAITS_INCLUDED;
}
