/* A table's rows, filtered and in order. */
#ifndef HOTLINE_TABLES_LISTING_H
#define HOTLINE_TABLES_LISTING_H

#include "base/regex.h"
#include "tables/table.h"

struct query {
    const struct column *sort; /* NULL for the table's default */
    bool reversed;             /* amounts otherwise fall, and text rises */
    struct regex *filter;      /* or NULL */
    size_t limit;              /* 0 for every row */
};

struct listing {
    const struct table *table;
    const void *subject;
    id_list rows;   /* without the footer */
    size_t matches; /* how many there were before the limit */
    bool has_footer;
};

struct listing list_rows(const struct table *table, const void *subject, struct query query);
void listing_free(struct listing *listing);

/* Whether the sorted column goes from small to large. */
bool listing_rises(const struct listing *listing, struct query query);

#endif
