/* Sums a metric's charges by function, line and file. */
#ifndef HOTLINE_ANALYSIS_TALLY_H
#define HOTLINE_ANALYSIS_TALLY_H

#include "analysis/analysis.h"

struct tally *tally_new(const struct run *run, const struct scope *scope, metric_id metric,
                        charge_list charges);
void tally_free(struct tally *tally);

/* The base of shares, given what the charges of the chosen threads add up to. */
double whole_of(const struct metric *metric, const struct scope *scope, double listed);

#endif
