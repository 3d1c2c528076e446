/* How a run divides into buckets. */
#ifndef HOTLINE_REPORT_SHARE_TABLE_H
#define HOTLINE_REPORT_SHARE_TABLE_H

#include "tables/table.h"

/* Rows are the buckets of the analysis's scheme. */
extern const struct table shares_table;

#endif
