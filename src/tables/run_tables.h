/* The tables of one analysis. */
#ifndef HOTLINE_TABLES_RUN_TABLES_H
#define HOTLINE_TABLES_RUN_TABLES_H

#include "tables/table.h"

/* Rows are the profile's function, line, file, leak and thread ids. */
extern const struct table functions_table, lines_table, files_table, leaks_table, threads_table;

/* Rows index the breakdown's hotspots and families. */
extern const struct table hotspots_table, families_table;

/* Rows index the profile's operations and counters. */
extern const struct table operations_table;
extern const struct table counter_tables[COUNTER_GROUP_COUNT];

/* A function's file and first line, or else the binary that holds it. */
struct value where_function_is(const struct profile *profile, function_id id);

#endif
