#include "ui/widgets/table_view.h"

#include <stdlib.h>

#include "report/grid.h"

enum { MARGIN = 1, TALLEST = 1000, ROOM_FOR_TITLE = 24 };

static const struct column *sorted_column(const struct table_view *view)
{
    return view->query.sort ? view->query.sort : view->listing.table->columns;
}

void table_view_load(struct table_view *view, const struct table *table, const void *subject,
                     struct regex *filter)
{
    if (table != view->listing.table ||
        (view->query.sort && !column_is_shown(view->query.sort, subject, FOR_PEOPLE)))
        view->query = (struct query){ 0 };
    view->query.filter = filter;
    listing_free(&view->listing);
    view->listing = list_rows(table, subject, view->query);
    view->plan.count = 0;
    cursor_set_count(&view->cursor, view->listing.rows.count);
}

void table_view_free(struct table_view *view)
{
    listing_free(&view->listing);
    free(view->plan.items);
}

uint32_t table_view_row(const struct table_view *view)
{
    return view->listing.rows.count ? view->listing.rows.items[view->cursor.at] : NO_ID;
}

bool table_view_seek(struct table_view *view, uint32_t row)
{
    for (size_t i = 0; i < view->listing.rows.count; i++) {
        if (view->listing.rows.items[i] == row) {
            cursor_jump(&view->cursor, i);
            return true;
        }
    }
    return false;
}

void table_view_sort(struct table_view *view, const struct column *column, bool reversed)
{
    view->query.sort = column;
    view->query.reversed = reversed;
    table_view_load(view, view->listing.table, view->listing.subject, view->query.filter);
    view->cursor.at = 0;
}

/* A share or a bar would only repeat the order of the amount before it. */
static bool is_worth_sorting(const struct table_view *view, const struct column *column)
{
    if (column == view->listing.table->columns)
        return true;
    if (!column_is_shown(column, view->listing.subject, FOR_PEOPLE) ||
        strcmp(column->key, "share") == 0)
        return false;
    enum value_kind kind = typical_value(&view->listing, column).kind;
    return kind != VALUE_ABSENT && kind != VALUE_BAR && kind != VALUE_CHART;
}

static void sort_by_neighbour(struct table_view *view, bool next)
{
    const struct table *table = view->listing.table;
    size_t at = (size_t)(sorted_column(view) - table->columns);
    do
        at = (at + (next ? 1 : table->column_count - 1)) % table->column_count;
    while (!is_worth_sorting(view, &table->columns[at]));
    table_view_sort(view, &table->columns[at], false);
}

bool table_view_act(struct table_view *view, enum action action)
{
    if (action == ACTION_SORT_NEXT || action == ACTION_SORT_PREVIOUS)
        sort_by_neighbour(view, action == ACTION_SORT_NEXT);
    else if (action == ACTION_SORT_REVERSE)
        table_view_sort(view, view->query.sort, !view->query.reversed);
    else
        return cursor_act(&view->cursor, action);
    return true;
}

static void click_heading(struct table_view *view, int x)
{
    for (size_t i = 0; i < view->plan.count; i++) {
        struct placed_column placed = view->plan.items[i];
        if (x >= placed.x && x < placed.x + placed.width && placed.kind != VALUE_BAR &&
            placed.kind != VALUE_CHART) {
            table_view_sort(view, placed.column,
                            placed.column == sorted_column(view) && !view->query.reversed);
            return;
        }
    }
}

bool table_view_click(struct table_view *view, int x, int y)
{
    size_t before = view->cursor.at;
    if (y == 0)
        click_heading(view, x - MARGIN);
    return cursor_click(&view->cursor, y - 1) && view->cursor.at == before;
}

int table_view_height(const struct table_view *view)
{
    size_t rows = grid_height(&view->listing);
    return 1 + (rows == 0 ? 1 : rows < TALLEST ? (int)rows : TALLEST);
}

static void draw_headings(const struct table_view *view, struct canvas canvas)
{
    static const char *const arrows[2][2] = { { "-", "+" }, { "▼", "▲" } };
    for (size_t i = 0; i < view->plan.count; i++) {
        const struct placed_column *placed = &view->plan.items[i];
        bool is_sorted = placed->column == sorted_column(view);
        const char *arrow =
            is_sorted ? arrows[canvas.grid->has_unicode][listing_rises(&view->listing, view->query)]
                      : "";
        char *title = xasprintf("%s%s", column_title(placed->column, view->listing.subject), arrow);
        int indent = aligns_right(placed) ? larger(placed->width - width_of(title), 0) : 0;
        canvas_fit(canvas, placed->x + indent, 0, placed->width,
                   is_sorted ? STYLE_KEY : STYLE_HEADING, title);
        free(title);
    }
}

static void draw_row(const struct table_view *view, struct canvas canvas, int y, uint32_t row)
{
    for (size_t i = 0; i < view->plan.count; i++) {
        const struct placed_column *placed = &view->plan.items[i];
        draw_cell(canvas, placed->x, y, placed->width,
                  column_value(placed->column, view->listing.subject, row),
                  shows_whole_path(placed->column));
    }
}

static void write_remark(const struct table_view *view, struct drawing *drawing)
{
    const struct listing *listing = &view->listing;
    char *note = listing->table->note
                     ? listing->table->note(table_cell(listing->table, listing->subject, NO_ID))
                     : NULL;
    if (note && width_of(note) + ROOM_FOR_TITLE < drawing->canvas.width)
        buffer_printf(&drawing->remark, "%s%s", note, listing->rows.count ? " · " : "");
    free(note);
    if (listing->rows.count)
        buffer_printf(&drawing->remark, "%zu of %zu", view->cursor.at + 1, listing->rows.count);
}

void table_view_draw(struct table_view *view, struct canvas canvas, struct drawing *drawing)
{
    const struct listing *listing = &view->listing;
    struct canvas inner = canvas_part(canvas, MARGIN, 0, canvas.width - 2 * MARGIN, canvas.height);
    bool shows_footer = listing->has_footer && canvas.height > 2;
    int lines = canvas.height - 1 - shows_footer, y = 1;
    cursor_fit(&view->cursor, lines);
    free(view->plan.items);
    view->plan = plan_columns(listing, sorted_column(view), &view->cursor, inner.width);

    draw_headings(view, inner);
    for (size_t i = view->cursor.top; i < listing->rows.count && y <= lines; i++, y++) {
        draw_row(view, inner, y, listing->rows.items[i]);
        if (i == view->cursor.at)
            canvas_mark_cursor(canvas, y, drawing->focused);
    }
    if (listing->rows.count == 0)
        canvas_text(inner, 0, y++, STYLE_QUIET,
                    view->query.filter ? "Nothing matches the filter."
                                       : "Nothing was measured here.");
    if (shows_footer)
        draw_row(view, inner, y, FOOTER_ROW);
    write_remark(view, drawing);
}

static bool is_placed(const struct table_view *view, const struct column *column)
{
    for (size_t i = 0; i < view->plan.count; i++)
        if (view->plan.items[i].column == column)
            return true;
    return false;
}

void table_view_draw_dropped(const struct table_view *view, struct canvas canvas)
{
    const struct listing *listing = &view->listing;
    int x = MARGIN, y = 0;
    for (size_t i = 0; listing->rows.count && i < listing->table->column_count; i++) {
        const struct column *column = &listing->table->columns[i];
        if (!column_is_shown(column, listing->subject, FOR_PEOPLE) || is_placed(view, column))
            continue;
        struct value value = column_value(column, listing->subject, table_view_row(view));
        if (value.kind == VALUE_ABSENT || value.kind == VALUE_BAR)
            continue;
        const char *title = column_title(column, listing->subject);
        int width = measure_cell(value, false).natural;
        if (x > MARGIN && x + width_of(title) + 1 + width >= canvas.width) {
            x = MARGIN;
            y++;
        }
        x = canvas_text(canvas, x, y, STYLE_QUIET, title) + 1;
        draw_cell(canvas, x, y, width, value, false);
        x += width + 2;
    }
}
