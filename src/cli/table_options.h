/* Checks --csv, --sort and --filter against the tables of a report or a comparison. */
#ifndef HOTLINE_CLI_TABLE_OPTIONS_H
#define HOTLINE_CLI_TABLE_OPTIONS_H

#include "base/regex.h"
#include "tables/table.h"

struct measured_table {
    const struct table *table;
    const void *subject;
};

typedef ARRAY(struct measured_table) measured_tables;

/* Adds the table if it has rows, or if having none is a finding, as with leaks. */
void offer_table(measured_tables *tables, const struct table *table, const void *subject,
                 bool may_be_empty);

/* Gives the table that --csv names, or NULL without that option. Frees the list. */
bool check_table_options(measured_tables *tables, const char *csv_name, const char *sort,
                         const struct table **csv_table, struct error *err);

/* After printing. `filter` may be NULL. */
bool check_filter_kept_up(const struct regex *filter, struct error *err);

#endif
