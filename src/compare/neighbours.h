/* What lies around each function that has no partner yet: in the call graph, and in its file. */
#ifndef HOTLINE_COMPARE_NEIGHBOURS_H
#define HOTLINE_COMPARE_NEIGHBOURS_H

#include "compare/clues.h"

/* Keys that are equal across the sides when the neighbours are partners. */
struct neighbours {
    uint64_t callers, callees; /* all of them, in no order */
    bool has_paired_caller;
    uint64_t main_caller; /* NO_KEY unless it has a partner */
    double main_caller_weight;
    uint64_t main_callee;
    double main_callee_weight;
    uint64_t anchor; /* the nearest paired function above it, and how far; or NO_KEY */
};

struct link {
    function_id caller, callee;
    double weight;
};

struct neighbourhood {
    ARRAY(struct link) links; /* that have a single function at one end */
    id_list by_position;
    struct neighbours *of; /* for each function */
};

struct neighbourhood neighbourhood_new(struct clues *clues, enum side side);
void neighbourhood_free(struct neighbourhood *neighbourhood);

/* Brings the keys up to date with the pairs made since. */
void survey_neighbours(struct neighbourhood *neighbourhood, struct clues *clues, enum side side);

uint64_t key_of_name(const struct function *function);

#endif
