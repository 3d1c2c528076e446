#include "report/report.h"

#include "report/share_table.h"
#include "tables/run_tables.h"

const struct table *report_table(size_t index)
{
    static const struct table *const tables[] = {
        &shares_table, &families_table, &hotspots_table, &functions_table,  &lines_table,
        &files_table,  &threads_table,  &leaks_table,    &operations_table, NULL,
    };
    for (const struct table *const *table = tables; *table; table++)
        if (index-- == 0)
            return *table;
    return index < COUNTER_GROUP_COUNT ? &counter_tables[index] : NULL;
}

/* The explorer lists every thread, to choose from. A report lists those that were chosen. */
static struct listing chosen_threads(const struct analysis *analysis, struct query query)
{
    struct listing listing = list_rows(&threads_table, analysis, (struct query){ query.sort });
    size_t chosen = 0;
    for (size_t i = 0; i < listing.rows.count; i++)
        if (scope_has_thread(&analysis->scope, listing.rows.items[i]))
            listing.rows.items[chosen++] = listing.rows.items[i];
    listing.matches = chosen;
    listing.rows.count = chosen < query.limit ? chosen : query.limit;
    return listing;
}

struct listing report_rows(const struct report *report, const struct table *table,
                           const void *subject)
{
    struct query query = {
        .sort = report->sort ? table_find_column(table, subject, report->sort) : NULL,
        .limit = table == &shares_table ? 0 : report->top,
    };
    if (table == &threads_table)
        return chosen_threads(subject, query);
    if (table != &shares_table && table != &families_table) /* these are of the whole run */
        query.filter = report->filter;
    return list_rows(table, subject, query);
}
