/* A cell as programs get it, in JSON and CSV. */
#ifndef HOTLINE_REPORT_DATUM_H
#define HOTLINE_REPORT_DATUM_H

#include "tables/table.h"

/* Text, or else a number, which is NAN when the cell is empty. */
struct datum {
    const char *text;
    double number;
};

struct datum column_datum(const struct column *column, const void *subject, uint32_t row);

/* A whole number in full, and any other to twelve significant digits. It must be finite. */
struct short_text format_exactly(double number);

#endif
