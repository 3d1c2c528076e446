/* Pours the tables of a finished profile into a builder, where equal names combine. */
#ifndef HOTLINE_MODEL_COPY_H
#define HOTLINE_MODEL_COPY_H

#include "model/builder.h"

/* The builder's id for each of the profile's. */
struct translation {
    const struct profile *from;
    struct builder *to;
    metric_id metrics[METRIC_LIMIT];
    uint32_t *files, *functions, *frames, *stacks, *threads;
};

/* Declares the metrics, code, stacks and threads. Threads go by name, and get no process. */
struct translation translate_profile(const struct profile *from, struct builder *to);
void translation_free(struct translation *translation);

line_id translated_line(const struct translation *translation, line_id line);

/* Every row's figures: of samples, frames, functions, edges, leaks, operations and counters. */
void copy_figures(const struct translation *translation);

#endif
