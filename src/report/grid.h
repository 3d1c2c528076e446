/* The columns and rows of a listing, as every form of report walks them. */
#ifndef HOTLINE_REPORT_GRID_H
#define HOTLINE_REPORT_GRID_H

#include "tables/listing.h"

typedef ARRAY(const struct column *) column_list;

/* People read the figures first. For programs, a row starts with what names it. */
const struct column *column_for_programs(const struct table *table, size_t index);

/* For people, a column that is empty in every listed row is left out. Free the items. */
column_list shown_columns(const struct listing *listing, enum audience audience);

/* The rows and then the footer, if there is one. */
size_t grid_height(const struct listing *listing);
uint32_t grid_row(const struct listing *listing, size_t index);

/* The column's first value that is not absent, which tells what kind the column holds. */
struct value typical_value(const struct listing *listing, const struct column *column);

/* The value as people read it, made safe. `is_brief` keeps only the end of a long path. The caller
 * frees it. */
char *text_for_people(struct value value, bool is_brief);

/* The same for a cell. A path that is also for programs is the row's own name, and stays whole. */
char *cell_text(const struct listing *listing, const struct column *column, uint32_t row);

/* What the rows leave out, or NULL. The caller frees it. */
char *grid_note(const struct listing *listing);

/* "10 of 34"; empty when every row is listed. */
struct short_text grid_extent(const struct listing *listing);

#endif
