#include "report/diff_report.h"

#include "tables/diff_tables.h"

const struct table *diff_report_table(size_t index)
{
    static const struct table *const tables[] = {
        &diff_buckets_table,
        &diff_functions_table,
        &diff_lines_table,
        &diff_files_table,
        &diff_leaks_table,
        &diff_operations_table,
        NULL,
    };
    for (const struct table *const *table = tables; *table; table++)
        if (index-- == 0)
            return *table;
    return index < COUNTER_GROUP_COUNT ? &diff_counter_tables[index] : NULL;
}

struct listing diff_report_rows(const struct diff_report *report, const struct table *table)
{
    struct query query = {
        .sort = report->sort ? table_find_column(table, report->comparison, report->sort) : NULL,
        .filter = report->filter,
        .limit = report->top,
    };
    if (table == &diff_buckets_table) /* these are of the whole run */
        query = (struct query){ .sort = table_find_column(table, report->comparison, "change") };
    return list_rows(table, report->comparison, query);
}
