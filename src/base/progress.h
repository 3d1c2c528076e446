/* How far a load is. Each step is handed its part, so that one bar grows through them all. */
#ifndef HOTLINE_BASE_PROGRESS_H
#define HOTLINE_BASE_PROGRESS_H

#include <stdint.h>

#include "base/error.h"

/* A zeroed one tells nobody. */
struct progress {
    /* `share` is NAN while a pipe is read, and then `bytes` counts. False cancels the load. */
    bool (*update)(void *context, double share, uint64_t bytes);
    void *context;
    double before, after; /* the shares of the other steps */
};

/* `from` and `to` are shares of this step. */
struct progress progress_part(struct progress step, double from, double to);

/* The part of one among equal steps. */
struct progress progress_turn(struct progress step, size_t index, size_t count);

/* Fails when the load is cancelled. */
bool progress_report(struct progress step, double share, uint64_t bytes, struct error *err);

#endif
