/* The builder's last step: check a profile, and put it in the shape that profile.h promises. */
#ifndef HOTLINE_MODEL_FREEZE_H
#define HOTLINE_MODEL_FREEZE_H

#include "base/error.h"
#include "model/profile.h"

bool freeze_profile(struct profile *profile, struct error *err);

/* Gives each thread a name of its own. `keys` is numbered as the threads are. */
void name_threads(struct profile *profile, const struct string_pool *keys);

static inline void pad_figures(figures *values, size_t count, double gap)
{
    ARRAY_RESERVE(*values, count);
    while (values->count < count)
        values->items[values->count++] = gap;
}

#endif
