#include "report/text_table.h"

#include <math.h>
#include <stdlib.h>

#include "base/path.h"
#include "base/text.h"
#include "report/text_layout.h"
#include "tables/short_names.h"

/* A line whose blanks are printed only when something follows them. */
struct pen {
    const struct page *page;
    int blanks;
};

static const struct page *pen_down(struct pen *pen)
{
    page_pad(pen->page, pen->blanks);
    pen->blanks = 0;
    return pen->page;
}

/* A place loses whole folders from its start, and other text its end. */
static char *shorten(const char *text, enum value_kind kind, int width)
{
    struct span whole = span_of(text);
    if (text_width(whole) <= width)
        return xstrdup(text);
    if (kind != VALUE_PLACE) {
        struct buffer name = { 0 };
        buffer_add(&name, whole);
        shorten_builtin(&name);
        if (text_width(buffer_span(&name)) > width) {
            buffer_truncate(&name, text_fit_start(buffer_span(&name), width - 1).length);
            buffer_add_text(&name, "…");
        }
        return buffer_release(&name);
    }
    const char *end = text_fit_end(whole, width - 1).start, *folder = strpbrk(end, "/\\");
    const char *name = path_base_name(text);
    if (!folder && text_width(span_of(name)) <= width)
        return xstrdup(name);
    return xasprintf("…%s", folder ? folder : end);
}

static void print_text(struct pen *pen, const struct field *field, enum ink ink, const char *text)
{
    char *kept = shorten(text, field->kind, field->width);
    int spare = field->width - page_text_width(pen->page, kept);
    pen->blanks += field->aligns_right ? spare : 0;
    if (*kept)
        page_print(pen_down(pen), ink, "%s", kept);
    pen->blanks += field->aligns_right ? 0 : spare;
    free(kept);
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
               bar_is_visible(pen->page, fabs(value.number), field->width)) {
        int taken = page_bar(pen_down(pen), ink, fabs(value.number), field->width);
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
        pen.blanks += FIELD_GAP;
        print_text(&pen, &fields->items[i], INK_STRONG, title);
        free(title);
    }
    page_end_line(page);
}

static void print_row(const struct page *page, const struct listing *listing,
                      const field_list *fields, uint32_t row)
{
    struct pen pen = { page };
    int room = page->width;
    for (size_t i = 0; i < fields->count; i++) {
        struct field field = fields->items[i];
        room -= FIELD_GAP;
        if (runs_on(listing, fields, i, row) && room > field.width)
            field.width = room;
        room -= field.width;
        pen.blanks += FIELD_GAP;
        print_cell(&pen, listing, &field, row);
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
