/* Divides a metric's charges by bucket, family, thread and row. */
#ifndef HOTLINE_ANALYSIS_BREAKDOWN_H
#define HOTLINE_ANALYSIS_BREAKDOWN_H

#include "analysis/analysis.h"

/* Takes over the charges. */
struct breakdown breakdown_new(const struct run *run, const struct scope *scope, metric_id metric,
                               charge_list charges);
void breakdown_free(struct breakdown *breakdown);

#endif
