#include "cli/table_options.h"

#include <stdlib.h>

#include "cli/choices.h"

void offer_table(measured_tables *tables, const struct table *table, const void *subject,
                 bool may_be_empty)
{
    if (may_be_empty || !table_is_empty(table, subject))
        ARRAY_PUSH(*tables, (struct measured_table){ table, subject });
}

/* Functions and the VM's function counters share a name; a profile has only one of them. */
static const struct table *find_csv_table(const measured_tables *tables, const char *name,
                                          struct error *err)
{
    for (size_t i = 0; i < tables->count; i++)
        if (strcmp(tables->items[i].table->name, name) == 0)
            return tables->items[i].table;
    word_list names = { 0 };
    for (size_t i = 0; i < tables->count; i++)
        add_choice(&names, tables->items[i].table->name);
    char *list = list_choices(&names);
    error_set(err, 0, "--csv: the input has no table of %s%s%s", name,
              names.count ? "; choose " : "", list);
    free(list);
    free(names.items);
    return NULL;
}

/* `only` is NULL when every table is printed. */
static bool check_sort(const measured_tables *tables, const struct table *only, const char *sort,
                       struct error *err)
{
    word_list keys = { 0 };
    bool is_known = false;
    for (size_t i = 0; i < tables->count && !is_known; i++) {
        const struct table *table = tables->items[i].table;
        const void *subject = tables->items[i].subject;
        if ((only && table != only) || table_is_empty(table, subject))
            continue;
        is_known = table_find_column(table, subject, sort) != NULL;
        for (size_t at = 0; at < table->column_count; at++)
            if (column_is_shown(&table->columns[at], subject, FOR_PROGRAMS))
                add_choice(&keys, table->columns[at].key);
    }
    is_known = is_known || keys.count == 0 || fail_choice(err, "column", sort, &keys);
    free(keys.items);
    return is_known;
}

bool check_table_options(measured_tables *tables, const char *csv_name, const char *sort,
                         const struct table **csv_table, struct error *err)
{
    *csv_table = csv_name ? find_csv_table(tables, csv_name, err) : NULL;
    bool are_good =
        (!csv_name || *csv_table) && (!sort || check_sort(tables, *csv_table, sort, err));
    free(tables->items);
    return are_good;
}

bool check_filter_kept_up(const struct regex *filter, struct error *err)
{
    return !filter || !regex_gave_up(filter) ||
           fail(err, 0, "--filter: the pattern is too slow, and rows are missing; simplify it");
}
