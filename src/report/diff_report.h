/* A report on a comparison, and the forms that it can take. */
#ifndef HOTLINE_REPORT_DIFF_REPORT_H
#define HOTLINE_REPORT_DIFF_REPORT_H

#include "compare/gates.h"
#include "report/page.h"
#include "tables/listing.h"

/* Everything is borrowed. */
struct diff_report {
    const struct comparison *comparison;
    const struct diff_gate *gate; /* NULL without one */
    size_t top;
    const char *sort;     /* or NULL */
    struct regex *filter; /* or NULL */
};

/* The tables of a comparison, in the order of a report; NULL after the last. */
const struct table *diff_report_table(size_t index);

/* A table's rows, under the report's order, filter and limit. */
struct listing diff_report_rows(const struct diff_report *report, const struct table *table);

void print_text_diff(const struct page *page, const struct diff_report *report);
void print_markdown_diff(FILE *out, const struct diff_report *report);
void print_json_diff(FILE *out, const struct diff_report *report);

#endif
