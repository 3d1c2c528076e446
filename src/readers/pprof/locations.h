/* Turns a sample's locations into a stack. */
#ifndef HOTLINE_READERS_PPROF_LOCATIONS_H
#define HOTLINE_READERS_PPROF_LOCATIONS_H

#include "model/builder.h"
#include "readers/pprof/document.h"

struct known_list {
    struct span ids;
    stack_id stack;
};

struct pprof_locations {
    struct pprof_document *document;
    struct builder *out;
    bool is_ours; /* so names, modules and our own fields are as they should be */

    struct frame_range {
        uint32_t first, count; /* in `frames`, innermost first; a lone frame is `first` itself */
    } * ranges;
    id_list frames;
    id_list rows, path; /* the locations and the frames of the sample at hand, leaf first */
    function_id *functions;

    /* Labels split one stack into many samples, so lists of locations repeat. */
    struct id_table list_index;
    ARRAY(struct known_list) lists;
};

struct pprof_locations read_pprof_locations(struct pprof_document *document, struct builder *out,
                                            bool is_ours);
void pprof_locations_free(struct pprof_locations *locations);

enum { PPROF_BATCH = 32 };

/* Starts to fetch what pprof_stack will need for at most a batch of lists. */
void pprof_prefetch_stacks(const struct pprof_locations *locations, const struct span *ids,
                           size_t count);

/* Of packed ids, leaf first. A list that lies in the document is remembered. */
stack_id pprof_stack(struct pprof_locations *locations, struct span ids, bool is_in_document);

#endif
