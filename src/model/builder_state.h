/* What the builder's files share. */
#ifndef HOTLINE_MODEL_BUILDER_STATE_H
#define HOTLINE_MODEL_BUILDER_STATE_H

#include "model/builder.h"
#include "model/freeze.h"

struct builder {
    struct profile *profile;
    bool too_many_metrics, gathers_addresses;
    struct id_table functions, stacks, edges, samples;
    struct string_pool thread_keys;
    struct id_map operations, counters;

    /* Most functions have one frame without a line, and most lines one frame. Keeping that one at
     * hand spares a hash lookup; the map holds the others. */
    id_list lineless_frames;
    struct id_map other_frames;

    id_list first_samples; /* likewise, for each stack */
};

static inline struct metric *metric_at(struct builder *builder, metric_id metric)
{
    return &builder->profile->metrics.items[metric];
}

static inline void add_figure(figures *values, uint32_t row, enum role role, double amount,
                              double gap)
{
    if (row >= values->count)
        pad_figures(values, (size_t)row + 1, gap);
    values->items[row] = role_combine(role, values->items[row], amount);
}

#endif
