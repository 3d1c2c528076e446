#include "report/grid.h"

#include <stdio.h>

#include "tables/short_names.h"

const struct column *column_for_programs(const struct table *table, size_t index)
{
    size_t first_name = 0;
    while (first_name < table->column_count && !table->columns[first_name].is_searched)
        first_name++;
    return &table->columns[(first_name + index) % table->column_count];
}

column_list shown_columns(const struct listing *listing, enum audience audience)
{
    column_list shown = { 0 };
    for (size_t i = 0; i < listing->table->column_count; i++) {
        const struct column *column = audience == FOR_PROGRAMS
                                          ? column_for_programs(listing->table, i)
                                          : &listing->table->columns[i];
        if (column_is_shown(column, listing->subject, audience) &&
            (audience == FOR_PROGRAMS || typical_value(listing, column).kind != VALUE_ABSENT))
            ARRAY_PUSH(shown, column);
    }
    return shown;
}

size_t grid_height(const struct listing *listing)
{
    return listing->rows.count + listing->has_footer;
}

uint32_t grid_row(const struct listing *listing, size_t index)
{
    return index < listing->rows.count ? listing->rows.items[index] : FOOTER_ROW;
}

struct value typical_value(const struct listing *listing, const struct column *column)
{
    struct value value = value_absent();
    for (size_t i = 0; i < grid_height(listing) && value.kind == VALUE_ABSENT; i++)
        value = column_value(column, listing->subject, grid_row(listing, i));
    return value;
}

char *text_for_people(struct value value, bool is_brief)
{
    struct buffer text = { 0 };
    if (value.kind == VALUE_PLACE && is_brief)
        value.text = short_path(value.text);
    value_print(&text, value);
    return buffer_release(&text);
}

char *cell_text(const struct listing *listing, const struct column *column, uint32_t row)
{
    return text_for_people(column_value(column, listing->subject, row),
                           column->audience == FOR_PEOPLE);
}

char *grid_note(const struct listing *listing)
{
    const struct table *table = listing->table;
    return table->note ? table->note(table_cell(table, listing->subject, NO_ID)) : NULL;
}

struct short_text grid_extent(const struct listing *listing)
{
    struct short_text extent = { "" };
    if (listing->matches > listing->rows.count)
        snprintf(extent.text, sizeof extent.text, "%.16s of %.16s",
                 format_amount((double)listing->rows.count, UNIT_COUNT).text,
                 format_amount((double)listing->matches, UNIT_COUNT).text);
    return extent;
}
