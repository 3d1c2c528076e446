/* "Only my code" for a profile that has caller edges and no stacks. */
#ifndef HOTLINE_ANALYSIS_OWN_CALLERS_H
#define HOTLINE_ANALYSIS_OWN_CALLERS_H

#include "analysis/charges.h"

/* Shares out each charge of a function that is not the user's among the user's functions that
 * led to it. Placements and the sum are kept; what reaches no such caller stays where it is. In a
 * very large graph, a charge goes whole along the heaviest calls. */
void move_charges_to_own_callers(const struct run *run, metric_id metric, charge_list *charges);

#endif
