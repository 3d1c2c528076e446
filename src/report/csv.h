/* Tables as CSV, in which text from a profile cannot become a formula. */
#ifndef HOTLINE_REPORT_CSV_H
#define HOTLINE_REPORT_CSV_H

#include <stdio.h>

#include "tables/listing.h"

struct csv_part {
    const char *source;
    enum unit unit; /* of its amounts */
    struct listing listing;
};

/* Listings of one table, under one row of keys. With several, each row starts with its source and
 * unit. */
void print_csv(FILE *out, const struct csv_part *parts, size_t count);

#endif
