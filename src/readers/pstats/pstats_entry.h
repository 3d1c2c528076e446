/* What an entry means, in a pstats dump and in the printed table alike. */
#ifndef HOTLINE_READERS_PSTATS_PSTATS_ENTRY_H
#define HOTLINE_READERS_PSTATS_PSTATS_ENTRY_H

#include "model/builder.h"

struct pstats_key {
    struct span file, name;
    uint32_t line;
};

struct pstats_figures {
    double calls, primitive_calls; /* yappi swaps them, and pyinstrument has -1 */
    double self, total;
};

struct pstats_sink {
    struct builder *out;
    metric_id time;
    bool is_sampled; /* by Python 3.15, whose entries are lines and whose counts are samples */
    size_t entries, negative_times;
};

struct pstats_sink pstats_sink_new(struct builder *out);

/* The line is known only in a sampled profile. */
struct place pstats_place(struct pstats_sink *sink, struct pstats_key key);
void pstats_add_entry(struct pstats_sink *sink, struct place place, struct pstats_figures entry);

/* NAN when they were not counted. */
double pstats_all_calls(struct pstats_figures entry);
double pstats_recursive_calls(struct pstats_figures entry);

/* Says what is known of the recording, or refuses one without entries. */
bool pstats_finish(struct pstats_sink *sink, struct error *err);

#endif
