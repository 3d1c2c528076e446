#include "report/text_table.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "report/grid.h"

enum { GAP = 2, BAR_WIDTH = 10, COMFORTABLE_TEXT = 28, NARROWEST_TEXT = 8 };

struct field {
    const struct column *column;
    enum value_kind kind;
    bool aligns_right;
    int width;
};

typedef ARRAY(struct field) field_list;

/* A line whose blanks are printed only when something follows them. */
struct pen {
    const struct page *page;
    int blanks;
};

static char *shown_text(const struct page *page, const struct listing *listing,
                        const struct column *column, uint32_t row)
{
    char *text = cell_text(listing, column, row), *shown = page_text(page, text);
    free(text);
    return shown;
}

static struct field measure_field(const struct page *page, const struct listing *listing,
                                  const struct column *column)
{
    struct value typical = typical_value(listing, column);
    struct field field = { column, typical.kind, value_is_numeric(typical) };
    if (field.kind == VALUE_BAR || field.kind == VALUE_CHART) {
        field.aligns_right = false;
        field.width = field.kind == VALUE_BAR ? BAR_WIDTH : CHART_COLUMNS;
        return field;
    }
    field.width = page_text_width(page, column_title(column, listing->subject));
    for (size_t i = 0; i < grid_height(listing); i++) {
        char *text = shown_text(page, listing, column, grid_row(listing, i));
        int width = text_width(span_of(text));
        field.width = width > field.width ? width : field.width;
        free(text);
    }
    return field;
}

static int capped_width(const struct field *field, int cap)
{
    bool can_be_cut = field->kind == VALUE_TEXT || field->kind == VALUE_PLACE;
    return can_be_cut && field->width > cap ? cap : field->width;
}

static int row_width(const field_list *fields, int cap)
{
    int width = 0;
    for (size_t i = 0; i < fields->count; i++)
        width += GAP + capped_width(&fields->items[i], cap);
    return width;
}

static bool drop_field(field_list *fields)
{
    struct field *least = NULL;
    for (size_t i = 0; i < fields->count; i++)
        if (fields->items[i].column->drop_order > (least ? least->column->drop_order : 0))
            least = &fields->items[i];
    if (!least)
        return false;
    fields->count--;
    memmove(least, least + 1, (size_t)(fields->items + fields->count - least) * sizeof *least);
    return true;
}

/* Drops columns until text has room to be read, and then cuts the longest text. */
static field_list lay_out(const struct page *page, const struct listing *listing)
{
    column_list columns = shown_columns(listing, FOR_PEOPLE);
    field_list fields = { 0 };
    for (size_t i = 0; i < columns.count; i++)
        ARRAY_PUSH(fields, measure_field(page, listing, columns.items[i]));
    free(columns.items);

    while (row_width(&fields, COMFORTABLE_TEXT) > page->width && drop_field(&fields))
        continue;
    int cap = page->width;
    while (cap > NARROWEST_TEXT && row_width(&fields, cap) > page->width)
        cap--;
    for (size_t i = 0; i < fields.count; i++)
        fields.items[i].width = capped_width(&fields.items[i], cap);
    return fields;
}

static const struct page *pen_down(struct pen *pen)
{
    page_pad(pen->page, pen->blanks);
    pen->blanks = 0;
    return pen->page;
}

/* A place keeps its end, which has the file's name and the line. */
static void print_text(struct pen *pen, const struct field *field, enum ink ink, const char *text)
{
    struct span kept = span_of(text);
    bool is_cut = text_width(kept) > field->width, keeps_end = field->kind == VALUE_PLACE;
    if (is_cut)
        kept = (keeps_end ? text_fit_end : text_fit_start)(kept, field->width - 1);
    int spare = field->width - text_width(kept) - is_cut;
    pen->blanks += field->aligns_right ? spare : 0;
    if (*text)
        page_print(pen_down(pen), ink, "%s%.*s%s", is_cut && keeps_end ? "…" : "", (int)kept.length,
                   kept.start, is_cut && !keeps_end ? "…" : "");
    pen->blanks += field->aligns_right ? 0 : spare;
}

static void print_chart(struct pen *pen, const uint8_t levels[CHART_COLUMNS])
{
    static const char *const blocks[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
    static const char *const marks[] = { "_", ".", ":", "-", "=", "+", "*", "#" };
    for (size_t i = 0; i < CHART_COLUMNS; i++) {
        const char *const *glyphs = pen->page->has_unicode ? blocks : marks;
        if (levels[i])
            page_print(pen_down(pen), INK_QUIET, "%s", glyphs[levels[i] - 1]);
        else
            pen->blanks++;
    }
}

static void print_cell(struct pen *pen, const struct listing *listing, const struct field *field,
                       uint32_t row)
{
    struct value value = column_value(field->column, listing->subject, row);
    bool shows_bucket = value.kind == VALUE_BUCKET || value.kind == VALUE_BAR;
    enum ink ink = shows_bucket && value.bucket != NO_BUCKET ? ink_of_bucket(value.bucket)
                                                             : ink_of_tone(value.tone);
    if (value.kind == VALUE_CHART) {
        print_chart(pen, value.levels);
    } else if (value.kind == VALUE_BAR &&
               bar_is_visible(pen->page, fabs(value.number), BAR_WIDTH)) {
        int taken = page_bar(pen_down(pen), ink, fabs(value.number), BAR_WIDTH);
        pen->blanks = field->width - taken;
    } else {
        char *text = shown_text(pen->page, listing, field->column, row);
        print_text(pen, field, ink, text);
        free(text);
    }
}

static void print_titles(const struct page *page, const struct listing *listing,
                         const field_list *fields)
{
    struct pen pen = { page };
    for (size_t i = 0; i < fields->count; i++) {
        char *title = page_text(page, column_title(fields->items[i].column, listing->subject));
        pen.blanks += GAP;
        print_text(&pen, &fields->items[i], INK_STRONG, title);
        free(title);
    }
    page_end_line(page);
}

static void print_row(const struct page *page, const struct listing *listing,
                      const field_list *fields, uint32_t row)
{
    struct pen pen = { page };
    for (size_t i = 0; i < fields->count; i++) {
        pen.blanks += GAP;
        print_cell(&pen, listing, &fields->items[i], row);
    }
    page_end_line(page);
}

void print_text_table(const struct page *page, const char *title, const struct listing *listing)
{
    if (listing->rows.count == 0)
        return;
    page_heading(page, title ? title : listing->table->title, grid_extent(listing).text);
    field_list fields = lay_out(page, listing);
    print_titles(page, listing, &fields);
    for (size_t i = 0; i < grid_height(listing); i++)
        print_row(page, listing, &fields, grid_row(listing, i));
    char *note = grid_note(listing);
    if (note)
        page_paragraph(page, INK_QUIET, "  ", note);
    free(note);
    free(fields.items);
}
