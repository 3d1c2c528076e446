/* Tables as CSV, in which text from a profile cannot become a formula. */
#ifndef HOTLINE_REPORT_CSV_H
#define HOTLINE_REPORT_CSV_H

#include <stdio.h>

#include "tables/listing.h"

struct csv_part {
    const char *source;
    struct listing listing;
};

/* Listings of one table, under one row of keys. With several, a first column names the source. */
void print_csv(FILE *out, const struct csv_part *parts, size_t count);

#endif
