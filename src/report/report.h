/* A report on one or more runs, and the forms that it can take. */
#ifndef HOTLINE_REPORT_REPORT_H
#define HOTLINE_REPORT_REPORT_H

#include "analysis/findings.h"
#include "report/gate.h"
#include "report/load_table.h"
#include "report/page.h"
#include "tables/listing.h"

/* Everything is borrowed. */
struct report {
    const struct analysis *const *analyses;
    size_t count;
    const struct findings *findings;
    const struct gate *gate; /* NULL without one */

    size_t top;
    const char *sort;     /* or NULL */
    struct regex *filter; /* or NULL */
    enum resource focus;  /* RESOURCE_COUNT for all */
    struct thresholds thresholds;
};

/* The tables of an analysis, in the order of a report; NULL after the last. */
const struct table *report_table(size_t index);

/* A table's rows, under the report's order, filter and limit. */
struct listing report_rows(const struct report *report, const struct table *table,
                           const void *subject);

static inline bool report_covers(const struct report *report, enum resource resource)
{
    return report->focus == RESOURCE_COUNT || report->focus == resource;
}

void print_text_report(const struct page *page, const struct report *report);
void print_markdown_report(FILE *out, const struct report *report);
void print_json_report(FILE *out, const struct report *report);

#endif
