/* The footprint over time, above the lines ranked by memory. */
#include "tables/memory_table.h"
#include "ui/app.h"
#include "ui/memory/footprint.h"
#include "ui/widgets/table_view.h"

struct memory_pane {
    struct table_view lines;
    int table_y;
};

static void select_line(struct app *app, const struct memory_pane *pane)
{
    uint32_t row = table_view_row(&pane->lines);
    if (row == NO_ID)
        return;
    struct place place = memory_table.place(table_cell(&memory_table, app->analysis, row));
    app_select(app, (struct selection){ place.function, place });
}

static void refresh(struct app *app, void *state, enum refresh why)
{
    struct memory_pane *pane = state;
    struct place place = app->selection.place;
    table_view_load(&pane->lines, &memory_table, app->analysis, app->filter.regex);
    line_id line = profile_find_line(app->analysis->profile, place.file, place.line);
    bool takes_memory = line_figure(app->analysis, line, leading_memory_role(app->analysis)) != 0;
    if (why == REFRESH_ENTERED && takes_memory && table_view_seek(&pane->lines, line))
        return;
    pane->lines.cursor.at = 0;
    select_line(app, pane);
}

static void release(void *state)
{
    table_view_free(&((struct memory_pane *)state)->lines);
}

static void draw(struct app *app, void *state, struct drawing *drawing)
{
    struct memory_pane *pane = state;
    struct canvas canvas = drawing->canvas;
    const struct profile *profile = app->analysis->profile;
    pane->table_y = height_above_memory_table(has_footprint_chart(profile),
                                              table_view_height(&pane->lines), canvas.height);
    int chart_height = larger(pane->table_y - 1, 0);
    buffer_add_text(&drawing->title, "Memory");
    draw_footprint_chart(canvas_part(canvas, 0, 0, canvas.width, chart_height), profile,
                         footprint_scale(profile), table_view_row(&pane->lines));
    draw_memory_totals(
        canvas_part(canvas, 0, chart_height, canvas.width, pane->table_y - chart_height),
        app->analysis);
    table_view_draw(&pane->lines,
                    canvas_part(canvas, 0, pane->table_y, canvas.width, canvas.height), drawing);
}

static void switch_ranking(struct app *app, struct memory_pane *pane)
{
    const char *other =
        leading_memory_role(app->analysis) == ROLE_ALLOCATED ? "peak_mb" : "alloc_mb";
    table_view_sort(&pane->lines,
                    pane->lines.query.sort ? NULL
                                           : table_find_column(&memory_table, app->analysis, other),
                    false);
}

static bool act(struct app *app, void *state, enum action action)
{
    struct memory_pane *pane = state;
    if (action == ACTION_ENTER) {
        app_enter_source(app);
        return true;
    }
    if (action == ACTION_NEXT_FORM)
        switch_ranking(app, pane);
    else if (!table_view_act(&pane->lines, action))
        return false;
    select_line(app, pane);
    return true;
}

static void click(struct app *app, void *state, int x, int y)
{
    struct memory_pane *pane = state;
    if (table_view_click(&pane->lines, x, y - pane->table_y))
        app_enter_source(app);
    else
        select_line(app, pane);
}

static int height(struct app *app, void *state, int room)
{
    const struct memory_pane *pane = state;
    return height_of_memory_view(has_footprint_chart(app->analysis->profile),
                                 table_view_height(&pane->lines), room);
}

static bool offers(struct app *app, enum action action)
{
    struct tally *const *by_role = app->analysis->by_role;
    return action != ACTION_NEXT_FORM ||
           (by_role[ROLE_ALLOCATED] && (by_role[ROLE_PEAK_MEMORY] || by_role[ROLE_LIVE_MEMORY]));
}

static const struct pane_type memory_pane = {
    .state_size = sizeof(struct memory_pane),
    .refresh = refresh,
    .release = release,
    .draw = draw,
    .act = act,
    .click = click,
    .height = height,
    .hints = memory_hints,
    .offers = offers,
    .sorts = true,
};

static bool has_memory(const struct app *app)
{
    return !app->comparing && leading_memory_role(app->analysis) != ROLE_COUNT;
}

const struct view memory_view = { ACTION_MEMORY, "Memory", has_memory, &memory_pane,
                                  .is_tall = true };
