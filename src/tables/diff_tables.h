/* The tables of a comparison, which is their subject. Rows are its pairing's, and each table's
 * argument is their kind. */
#ifndef HOTLINE_TABLES_DIFF_TABLES_H
#define HOTLINE_TABLES_DIFF_TABLES_H

#include "compare/comparison.h"
#include "tables/table.h"

extern const struct table diff_functions_table, diff_lines_table, diff_files_table;
extern const struct table diff_leaks_table, diff_operations_table;
extern const struct table diff_counter_tables[COUNTER_GROUP_COUNT];

/* Its rows are buckets. */
extern const struct table diff_buckets_table;

/* A row of one of those tables. */
struct row_ref diff_row(struct cell cell);

enum tone tone_of_outcome(enum outcome outcome);

#endif
