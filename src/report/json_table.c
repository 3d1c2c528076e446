#include "report/json_table.h"

#include <stdlib.h>

#include "report/datum.h"
#include "report/grid.h"

void json_put_cell(struct json_writer *json, const struct column *column, const void *subject,
                   uint32_t row)
{
    struct datum datum = column_datum(column, subject, row);
    if (datum.text)
        json_put_text(json, column->key, datum.text);
    else
        json_put_number(json, column->key, datum.number);
}

void json_put_cells(struct json_writer *json, const struct table *table, const void *subject,
                    uint32_t row)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (column_is_shown(&table->columns[i], subject, FOR_PROGRAMS))
            json_put_cell(json, &table->columns[i], subject, row);
}

void json_put_listing(struct json_writer *json, const char *key, const struct listing *listing)
{
    column_list columns = shown_columns(listing, FOR_PROGRAMS);
    json_begin_array(json, key);
    for (size_t row = 0; row < listing->rows.count; row++) {
        json_begin_row(json, NULL);
        for (size_t i = 0; i < columns.count; i++)
            json_put_cell(json, columns.items[i], listing->subject, listing->rows.items[row]);
        json_end_object(json);
    }
    json_end_array(json);
    free(columns.items);
}

void json_put_shares(struct json_writer *json, const char *key, enum scheme scheme,
                     const double amounts[BUCKET_COUNT], double whole)
{
    json_begin_row(json, key);
    for (size_t i = 0; i < BUCKET_COUNT; i++)
        if (buckets[i].scheme == scheme)
            json_put_number(json, buckets[i].key, percent_of(amounts[i], whole));
    json_end_object(json);
}

void json_put_texts(struct json_writer *json, const char *key, const string_list *texts)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < texts->count; i++)
        json_put_text(json, NULL, texts->items[i]);
    json_end_array(json);
}
