/* A metric's self cost as one flat list, whatever shape the profile gave it. */
#ifndef HOTLINE_ANALYSIS_CHARGES_H
#define HOTLINE_ANALYSIS_CHARGES_H

#include "analysis/run.h"

struct charge {
    double amount;
    function_id function; /* or NO_ID */
    line_id line;         /* or NO_ID */
    stack_id stack;       /* whose leaf is that function and line; NO_ID without stacks */
    thread_id thread;     /* or NO_ID */
    function_id anchor;   /* the innermost Python function, or else `function` */
    struct placement placement;
};

typedef ARRAY(struct charge) charge_list;

/* With `mine`, each cost moves to the user's own calling function and line, and keeps its
 * placement. A cost with no such caller stays with its anchor. The caller frees the items. */
charge_list collect_charges(const struct run *run, metric_id metric, bool mine);

/* The same from the stacks, for a metric that has both those and figures by line. */
charge_list collect_sample_charges(const struct run *run, metric_id metric, bool mine);

/* Does what `mine` does, to charges that were collected without it. */
void move_to_my_code(const struct run *run, metric_id metric, charge_list *charges);

file_id charge_file(const struct profile *profile, const struct charge *charge);

#endif
