#include "tables/listing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/* Sorts by text, then number, then the table's own order. What is absent comes last. */
struct sort_key {
    const char *text;
    double number, tie_break;
    uint32_t row;
    int8_t text_direction;
    bool is_absent;
};

typedef ARRAY(struct sort_key) key_list;

static int compare_keys(const void *left, const void *right)
{
    const struct sort_key *a = left, *b = right;
    if (a->is_absent != b->is_absent)
        return ORDER(a->is_absent, b->is_absent);
    if (a->text != b->text && a->text && b->text) {
        int order = strcasecmp(a->text, b->text);
        if (order)
            return order * a->text_direction;
    }
    if (a->number != b->number)
        return ORDER(a->number, b->number);
    return a->tie_break != b->tie_break ? ORDER(b->tie_break, a->tie_break) : ORDER(a->row, b->row);
}

static bool sorts_upward(struct value value)
{
    return value.kind == VALUE_INTEGER || (value.text && value.kind != VALUE_GRADE);
}

static double sort_number(const struct column *column, struct value value)
{
    return column->sorts_by_size ? fabs(value.number) : value.number;
}

static struct sort_key key_of(const struct listing *listing, struct query query, uint32_t row)
{
    const struct table *table = listing->table;
    const struct column *column = query.sort ? query.sort : table->columns;
    struct value value = column_value(column, listing->subject, row);
    if (value.kind == VALUE_ABSENT && column == table->columns && table->size_when_absent)
        value = value_amount(table->size_when_absent(table_cell(table, listing->subject, row)),
                             UNIT_COUNT);
    int8_t direction = sorts_upward(value) != query.reversed ? 1 : -1;
    struct sort_key key = {
        .text = value.kind == VALUE_GRADE ? NULL : value.text,
        .number = direction * sort_number(column, value),
        .row = row,
        .text_direction = direction,
        .is_absent = value.kind == VALUE_ABSENT,
    };
    if (column != table->columns)
        key.tie_break =
            sort_number(table->columns, column_value(table->columns, listing->subject, row));
    else if (table->tie_break)
        key.tie_break = table->tie_break(table_cell(table, listing->subject, row));
    return key;
}

static bool row_matches(const struct listing *listing, struct regex *filter, uint32_t row,
                        struct buffer *scratch)
{
    const struct table *table = listing->table;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (!column->is_searched || !column_has_data(column, listing->subject))
            continue;
        struct value value = column_value(column, listing->subject, row);
        if (!value.text)
            continue;
        if (regex_matches(filter, span_of(value.text)))
            return true;
        if (value.kind == VALUE_PLACE && value.number > 0 && regex_may_match_line_number(filter)) {
            buffer_truncate(scratch, 0);
            buffer_add_text(scratch, value.text);
            char number[16];
            snprintf(number, sizeof number, ":%u", (unsigned)value.number);
            buffer_add_text(scratch, number);
            if (regex_matches(filter, buffer_span(scratch)))
                return true;
        }
    }
    return false;
}

static void keep_best(key_list *keys, size_t limit)
{
    ARRAY_SORT(*keys, compare_keys);
    if (limit && keys->count > limit)
        keys->count = limit;
}

struct listing list_rows(const struct table *table, const void *subject, struct query query)
{
    struct listing listing = { .table = table, .subject = subject };
    struct cell whole = table_cell(table, subject, NO_ID);
    listing.has_footer = table->has_footer && table->has_footer(whole);

    key_list keys = { 0 };
    struct buffer scratch = { 0 };
    bool is_full = false; /* then the key at the limit is the one to beat */
    size_t row_limit = table->row_limit(whole);
    for (uint32_t row = 0; row < row_limit; row++) {
        if (table->has_row && !table->has_row(table_cell(table, subject, row)))
            continue;
        if (query.filter && !row_matches(&listing, query.filter, row, &scratch))
            continue;
        listing.matches++;
        struct sort_key key = key_of(&listing, query, row);
        if (is_full && compare_keys(&key, &keys.items[query.limit - 1]) > 0)
            continue;
        ARRAY_PUSH(keys, key);
        if (query.limit && keys.count / 2 > query.limit) {
            keep_best(&keys, query.limit);
            is_full = true;
        }
    }
    keep_best(&keys, query.limit);
    for (size_t i = 0; i < keys.count; i++)
        ARRAY_PUSH(listing.rows, keys.items[i].row);
    free(keys.items);
    buffer_free(&scratch);
    return listing;
}

bool listing_rises(const struct listing *listing, struct query query)
{
    if (listing->rows.count == 0)
        return query.reversed;
    return key_of(listing, query, listing->rows.items[0]).text_direction > 0;
}

void listing_free(struct listing *listing)
{
    free(listing->rows.items);
    *listing = (struct listing){ 0 };
}
