/* The parts of a report that are not tables, worded once for all its forms. */
#ifndef HOTLINE_REPORT_SUMMARY_H
#define HOTLINE_REPORT_SUMMARY_H

#include "analysis/findings.h"
#include "tables/table.h"

/* A smaller share rounds to nothing. */
#define VISIBLE_PERCENT 0.05

/* One bar of "Where the time goes". */
struct share {
    const char *title;
    enum bucket bucket; /* NO_BUCKET for the cost that the profile does not list */
    double amount, percent;
    bool is_remainder;
    char families[96]; /* the largest few: "re 12%, json 3%" */
};

typedef ARRAY(struct share) share_list;

/* The buckets that have a cost. Free the items. */
share_list list_shares(const struct analysis *analysis);
share_list list_mean_shares(const struct findings *findings); /* without amounts */
const char *shares_title(const struct analysis *analysis);

/* What the rows add up to; for operations and counters, what the profile states. */
double metric_total(const struct analysis *analysis, metric_id metric);

/* Whether people would learn anything from it: a table of one thread or file says nothing. */
bool is_worth_showing(const struct table *table, const struct analysis *analysis);

/* The advice's reason, which the caller frees, without the command that it may end in. */
char *split_command(const struct advice *advice, const char **command);

/* The caller frees each of these. */
char *describe_run(const struct analysis *analysis);   /* "scalene · ran 4.8 s · peak 512 MB" */
char *verdict_sentence(const struct verdict *verdict); /* "GIL-BOUND: 77% holds the GIL. ..." */
char *describe_weight(const struct advice *advice);    /* "58% of the run, high confidence" */

#endif
