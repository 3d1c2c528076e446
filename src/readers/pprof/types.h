/* pprof's sample types as metrics, and what they say about the recording. */
#ifndef HOTLINE_READERS_PPROF_TYPES_H
#define HOTLINE_READERS_PPROF_TYPES_H

#include "model/builder.h"
#include "readers/pprof/document.h"

struct pprof_types {
    double divisors[METRIC_LIMIT]; /* from a value to its metric's unit */
    size_t count;                  /* the metrics are numbered as the types are */
    bool is_ours;                  /* written by hotline merge */
};

void read_pprof_types(struct pprof_document *document, struct builder *out,
                      struct pprof_types *types);

#endif
