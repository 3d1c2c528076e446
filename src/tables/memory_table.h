/* Lines ranked by memory, whatever metric is chosen. */
#ifndef HOTLINE_TABLES_MEMORY_TABLE_H
#define HOTLINE_TABLES_MEMORY_TABLE_H

#include "analysis/analysis.h"
#include "tables/table.h"

/* Rows are line ids. The first column is of leading_memory_role. */
extern const struct table memory_table;

/* The chosen metric's role if it is of memory, or else the most telling one; ROLE_COUNT for none.
 */
enum role leading_memory_role(const struct analysis *analysis);

#endif
