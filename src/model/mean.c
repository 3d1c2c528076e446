#include "model/mean.h"

static void divide_figures(figures *values, double runs)
{
    for (size_t i = 0; i < values->count; i++)
        values->items[i] /= runs;
}

static void divide_metric(struct metric *metric, double runs)
{
    metric->stated_total /= runs;
    metric->sample_weight /= runs;
    divide_figures(&metric->samples, runs);
    divide_figures(&metric->frames, runs);
    divide_figures(&metric->function_totals, runs);
    divide_figures(&metric->edge_selves, runs);
    divide_figures(&metric->edge_totals, runs);
}

void divide_profile(struct profile *sum, size_t runs)
{
    double divisor = (double)runs;
    for (size_t i = 0; i < sum->metrics.count; i++)
        if (!roles[sum->metrics.items[i].role].takes_maximum)
            divide_metric(&sum->metrics.items[i], divisor);
    divide_figures(&sum->function_calls, divisor);
    divide_figures(&sum->function_recursions, divisor);
    divide_figures(&sum->edge_calls, divisor);
    divide_figures(&sum->edge_recursions, divisor);
    for (size_t i = 0; i < sum->operations.count; i++) {
        sum->operations.items[i].count /= divisor;
        sum->operations.items[i].total /= divisor;
    }
    for (size_t i = 0; i < sum->counters.count; i++) {
        sum->counters.items[i].count /= divisor;
        sum->counters.items[i].fast_returns /= divisor;
        sum->counters.items[i].slow_returns /= divisor;
    }
    for (size_t group = 0; group < COUNTER_GROUP_COUNT; group++) {
        sum->counter_summaries[group].total /= divisor;
        sum->counter_summaries[group].unlisted_at_most /= divisor;
    }
    sum->recording.elapsed /= divisor;
    sum->recording.gpu_busy /= divisor;
    sum->recording.gpu_window /= divisor;
}
