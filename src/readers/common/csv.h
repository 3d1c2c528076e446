/* Tables as programs and spreadsheets save them: any common separator, quoted fields, and other
 * lines above the heading. */
#ifndef HOTLINE_READERS_COMMON_CSV_H
#define HOTLINE_READERS_COMMON_CSV_H

#include "base/array.h"
#include "base/buffer.h"
#include "input/input.h"

enum { CSV_COLUMN_LIMIT = 8 };

/* The columns that a reader wants. Others are ignored. */
struct csv_schema {
    const char *const *names;
    size_t count;
    unsigned required;    /* a bit for each */
    const char *marks[2]; /* part of a required name, in each case, to find it far down a log */
};

struct csv {
    struct input *in;
    struct error *err;
    bool failed;
    char separator;
    size_t width;                    /* of the heading */
    size_t places[CSV_COLUMN_LIMIT]; /* of the schema's columns; or NOT_FOUND */

    /* The row last read. */
    long line;
    bool lacks_end;
    struct buffer text; /* of its fields, end to end */
    ARRAY(size_t) field_ends;
};

/* Ignoring case, blanks and punctuation: "Duration (ms)" is duration_ms. */
bool is_spelling_of(struct span title, const char *name);

/* Whether a spreadsheet would call its row of sums that. */
bool is_totals_label(struct span text);

/* Whether a heading with the required columns is there. */
bool csv_has_heading(struct span head, struct csv_schema schema);

/* Reads up to the heading, or fails. */
struct csv csv_open(struct input *in, struct csv_schema schema, struct error *err);

/* Frees the row, and says whether all went well. */
bool csv_close(struct csv *csv);

/* Passes over empty rows. False at the end and after a failure. */
bool csv_next_row(struct csv *csv);

/* The row's value in one of the schema's columns, trimmed; empty when there is none. */
struct span csv_cell(const struct csv *csv, size_t column);

/* Whether the row has a value beyond the heading's last column. */
bool csv_row_overflows(const struct csv *csv);

#endif
