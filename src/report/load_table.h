/* Lines ranked by their use of one resource, with what to do about the bottlenecks among them. */
#ifndef HOTLINE_REPORT_LOAD_TABLE_H
#define HOTLINE_REPORT_LOAD_TABLE_H

#include "analysis/severity.h"
#include "tables/table.h"

struct line_loads {
    const struct analysis *analysis;
    enum resource resource;
    const struct thresholds *thresholds;
    bool only_bottlenecks; /* otherwise every line that has a load */
};

enum load_column {
    LOAD_FIGURE,
    LOAD_SEVERITY,
    LOAD_WHERE,
    LOAD_FUNCTION,
    LOAD_CODE,
    LOAD_RECOMMENDATION,
    LOAD_COLUMN_COUNT
};

/* The subject is a `struct line_loads`, and rows are line ids. */
extern const struct table loads_table;

static inline struct value load_value(const struct line_loads *loads, line_id line,
                                      enum load_column column)
{
    return column_value(&loads_table.columns[column], loads, line);
}

/* "CPU", "Memory" or "GPU". */
const char *resource_title(enum resource resource);

#endif
