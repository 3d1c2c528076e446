#include "report/text_layout.h"

#include <stdlib.h>

#include "base/path.h"
#include "base/text.h"

enum { BAR_WIDTH = 10, READABLE_NAME = 24, READABLE_PLACE = 28, NARROWEST_TEXT = 8 };

char *shown_text(const struct page *page, const struct listing *listing,
                 const struct column *column, uint32_t row)
{
    char *text = cell_text(listing, column, row), *shown = page_text(page, text);
    free(text);
    return shown;
}

static bool can_be_cut(const struct field *field)
{
    return field->kind == VALUE_TEXT || field->kind == VALUE_PLACE;
}

bool runs_on(const struct listing *listing, const field_list *fields, size_t index, uint32_t row)
{
    if (!can_be_cut(&fields->items[index]))
        return false;
    for (size_t i = index + 1; i < fields->count; i++)
        if (column_value(fields->items[i].column, listing->subject, row).kind != VALUE_ABSENT)
            return false;
    return true;
}

static int needed_width(const struct field *field, const char *text)
{
    if (field->kind == VALUE_PLACE)
        return smaller(text_width(span_of(path_base_name(text))), READABLE_PLACE);
    int width = text_width(span_of(text));
    return field->kind == VALUE_TEXT ? smaller(width, READABLE_NAME) : width;
}

static void measure(const struct page *page, const struct listing *listing, field_list *fields,
                    size_t index)
{
    struct field *field = &fields->items[index];
    if (field->kind == VALUE_BAR || field->kind == VALUE_CHART) {
        field->width = field->needed_width = field->kind == VALUE_BAR ? BAR_WIDTH : CHART_COLUMNS;
        return;
    }
    field->width = page_text_width(page, column_title(field->column, listing->subject));
    field->needed_width = field->width;
    for (size_t i = 0; i < grid_height(listing); i++) {
        uint32_t row = grid_row(listing, i);
        char *text = shown_text(page, listing, field->column, row);
        field->width = larger(field->width, text_width(span_of(text)));
        if (index + 1 == fields->count || !runs_on(listing, fields, index, row))
            field->needed_width = larger(field->needed_width, needed_width(field, text));
        free(text);
    }
}

static int row_width(const field_list *fields, bool only_needed)
{
    int width = 0;
    for (size_t i = 0; i < fields->count; i++)
        width += FIELD_GAP + (only_needed ? fields->items[i].needed_width : fields->items[i].width);
    return width;
}

static bool drop_field(field_list *fields)
{
    struct field *first = NULL;
    for (size_t i = 0; i < fields->count; i++)
        if (fields->items[i].column->drop_order > (first ? first->column->drop_order : 0))
            first = &fields->items[i];
    if (!first)
        return false;
    fields->count--;
    memmove(first, first + 1, (size_t)(fields->items + fields->count - first) * sizeof *first);
    return true;
}

/* Takes one column from the text that has most to spare, or else from the widest. */
static bool narrow_text(field_list *fields)
{
    struct field *chosen = NULL;
    int best = 0;
    for (size_t i = 0; i < fields->count; i++) {
        struct field *field = &fields->items[i];
        int spare = field->width - field->needed_width;
        int rank = spare > 0 ? READABLE_PLACE + spare : field->width - NARROWEST_TEXT;
        if (can_be_cut(field) && rank > best) {
            best = rank;
            chosen = field;
        }
    }
    if (chosen)
        chosen->width--;
    return chosen != NULL;
}

field_list lay_out(const struct page *page, const struct listing *listing)
{
    column_list columns = shown_columns(listing, FOR_PEOPLE);
    field_list fields = { 0 };
    for (size_t i = 0; i < columns.count; i++) {
        struct value typical = typical_value(listing, columns.items[i]);
        ARRAY_PUSH(fields,
                   (struct field){ columns.items[i], typical.kind, value_is_numeric(typical) });
    }
    free(columns.items);
    for (size_t i = 0; i < fields.count; i++) {
        measure(page, listing, &fields, i);
        fields.items[i].width = smaller(fields.items[i].width, page->width);
    }
    while (row_width(&fields, true) > page->width && drop_field(&fields))
        continue;
    while (row_width(&fields, false) > page->width && narrow_text(&fields))
        continue;
    return fields;
}
