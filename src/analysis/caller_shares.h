/* Divides a library function's cost among the user's functions, in proportion to the edges. */
#ifndef HOTLINE_ANALYSIS_CALLER_SHARES_H
#define HOTLINE_ANALYSIS_CALLER_SHARES_H

#include "analysis/charges.h"

void share_charges_among_callers(const struct run *run, metric_id metric, charge_list *charges);

#endif
