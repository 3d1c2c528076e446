#include "ui/panes/table_pane.h"

#include <stdlib.h>

#include "ui/widgets/table_view.h"

enum { REASON_FROM_HEIGHT = 7, DETAIL_LINES = 2, LEAST_HEIGHT = 5 };

struct table_pane {
    struct table_view view;
    size_t table;
};

static const struct table_source *source_of(const struct app *app)
{
    return app->view->argument;
}

const void *analysis_subject(const struct app *app)
{
    return app->analysis;
}

static void select_row(struct app *app, const struct table_pane *pane)
{
    uint32_t row = table_view_row(&pane->view);
    if (source_of(app)->select && row != NO_ID)
        source_of(app)->select(app, row);
}

static void load(struct app *app, struct table_pane *pane)
{
    const struct table_source *source = source_of(app);
    const void *subject = source->subject(app);
    for (size_t tried = 0;
         tried < source->table_count && table_is_empty(&source->tables[pane->table], subject);
         tried++)
        pane->table = (pane->table + 1) % source->table_count;
    const struct table *table = &source->tables[pane->table];
    bool is_first = !pane->view.listing.table;
    table_view_load(&pane->view, table, subject, app->filter.regex);
    const char *asked = app->workspace->options->sort;
    if (is_first && asked && table_find_column(table, subject, asked))
        table_view_sort(&pane->view, table_find_column(table, subject, asked), false);
}

static void refresh(struct app *app, void *state, enum refresh why)
{
    struct table_pane *pane = state;
    const struct table_source *source = source_of(app);
    load(app, pane);
    if (why == REFRESH_ENTERED &&
        (!source->selected_row || table_view_seek(&pane->view, source->selected_row(app))))
        return;
    pane->view.cursor.at = 0;
    select_row(app, pane);
}

static void release(void *state)
{
    table_view_free(&((struct table_pane *)state)->view);
}

static void write_title(const struct app *app, const struct table_pane *pane, struct buffer *title)
{
    buffer_add_text(title, app->view->title);
    if (source_of(app)->table_count > 1)
        buffer_printf(title, ": %s", pane->view.listing.table->title);
}

static void draw_reason(const struct table_view *view, struct canvas line)
{
    const struct listing *listing = &view->listing;
    if (listing->rows.count == 0)
        return;
    char *reason =
        listing->table->explain(table_cell(listing->table, listing->subject, table_view_row(view)));
    canvas_fit(line, 1, 0, line.width - 2, STYLE_QUIET, reason);
    free(reason);
}

/* Under the rows goes why the selected one is in its bucket, or else the rest of its figures. */
static void draw(struct app *app, void *state, struct drawing *drawing)
{
    struct table_pane *pane = state;
    struct canvas canvas = drawing->canvas;
    int wanted = table_view_height(&pane->view);
    bool explains = pane->view.listing.table->explain != NULL;
    int details = explains ? canvas.height >= smaller(REASON_FROM_HEIGHT, wanted + 1)
                  : app->view->hides_source && canvas.height > REASON_FROM_HEIGHT + DETAIL_LINES
                      ? DETAIL_LINES
                      : 0;
    int y = canvas.height - details;
    write_title(app, pane, &drawing->title);
    table_view_draw(&pane->view, canvas_part(canvas, 0, 0, canvas.width, y), drawing);
    if (explains)
        draw_reason(&pane->view, canvas_part(canvas, 0, y, canvas.width, details));
    else
        table_view_draw_dropped(
            &pane->view, canvas_part(canvas, 0, smaller(y, wanted + 1), canvas.width, details));
}

static bool act(struct app *app, void *state, enum action action)
{
    struct table_pane *pane = state;
    size_t table_count = source_of(app)->table_count;
    if (action == ACTION_ENTER && !app->view->hides_source) {
        app_enter_source(app);
        return true;
    }
    if (action == ACTION_NEXT_FORM && table_count > 1) {
        pane->table = (pane->table + 1) % table_count;
        pane->view.cursor.at = 0;
        load(app, pane);
        return true;
    }
    if (!table_view_act(&pane->view, action))
        return false;
    select_row(app, pane);
    return true;
}

static void click(struct app *app, void *state, int x, int y)
{
    struct table_pane *pane = state;
    if (table_view_click(&pane->view, x, y))
        act(app, state, ACTION_ENTER);
    else
        select_row(app, pane);
}

static int height(struct app *app, void *state, int room)
{
    const struct table_pane *pane = state;
    int half = (room + 1) / 2;
    /* While the user types, the box holds still. */
    return app->filter.text.length
               ? half
               : smaller(half, larger(table_view_height(&pane->view) + 1, LEAST_HEIGHT));
}

static bool offers(struct app *app, enum action action)
{
    if (action == ACTION_NEXT_FORM)
        return source_of(app)->table_count > 1;
    return action != ACTION_ENTER || app_pane(app, SLOT_SOURCE).type;
}

void table_pane_seek(struct app *app, size_t table, uint32_t row)
{
    struct pane shown = app_pane(app, SLOT_VIEW);
    if (shown.type != &table_pane || table >= source_of(app)->table_count)
        return;
    struct table_pane *pane = shown.state;
    pane->table = table;
    load(app, pane);
    table_view_seek(&pane->view, row);
}

const struct table *table_pane_table(struct app *app, const void **subject)
{
    struct pane shown = app_pane(app, SLOT_VIEW);
    if (shown.type != &table_pane)
        return NULL;
    const struct table_pane *pane = shown.state;
    *subject = pane->view.listing.subject;
    return pane->view.listing.table;
}

static const struct hint hints[] = {
    { ACTION_ENTER, "source" },
    { ACTION_EDIT, "edit" },
    { ACTION_NEXT_FORM, "next table" },
    { ACTION_FIND, "filter" },
    { 0 },
};

const struct pane_type table_pane = {
    .state_size = sizeof(struct table_pane),
    .refresh = refresh,
    .release = release,
    .draw = draw,
    .act = act,
    .click = click,
    .height = height,
    .hints = hints,
    .offers = offers,
    .sorts = true,
};
