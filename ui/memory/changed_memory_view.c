/* Both runs' footprints on one scale, above the lines whose memory changed most. */
#include <math.h>

#include "tables/diff_tables.h"
#include "tables/memory_table.h"
#include "ui/compare/comparing.h"
#include "ui/memory/footprint.h"
#include "ui/widgets/table_view.h"

struct changed_memory {
    struct comparison *comparison; /* of memory, whatever metric the app compares */
    struct table_view lines;
    bool by_allocation;
    int table_y;
};

static bool both_measured(const struct app *app, enum role role)
{
    struct analysis *const *sides = comparison_of(app)->analyses;
    return role != ROLE_COUNT && sides[SIDE_BASE]->by_role[role] && sides[SIDE_NEW]->by_role[role];
}

static enum role shared_role(const struct app *app, bool by_allocation)
{
    enum role leading = leading_memory_role(app->analysis);
    if ((by_allocation || !both_measured(app, leading)) && both_measured(app, ROLE_ALLOCATED))
        return ROLE_ALLOCATED;
    return both_measured(app, leading) ? leading : ROLE_COUNT;
}

static void select_line(struct app *app, const struct changed_memory *pane)
{
    if (table_view_row(&pane->lines) != NO_ID)
        comparing_select_row(app, (struct row_ref){ ROW_LINE, table_view_row(&pane->lines) });
}

static void release(void *state)
{
    struct changed_memory *pane = state;
    table_view_free(&pane->lines);
    comparison_free(pane->comparison);
}

static void refresh(struct app *app, void *state, enum refresh why)
{
    struct changed_memory *pane = state;
    struct scope scopes[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct analysis *analysis = comparison_of(app)->analyses[side];
        scopes[side] = analysis->scope;
        scopes[side].metric = analysis->by_role[shared_role(app, pane->by_allocation)]->metric;
    }
    struct error unused; /* two metrics of one role always compare */
    comparison_free(pane->comparison);
    pane->comparison = comparison_new(app->comparing->pairing, scopes, &unused);
    table_view_load(&pane->lines, &diff_lines_table, pane->comparison, app->filter.regex);

    uint32_t row = comparing_selected_row(app, ROW_LINE);
    bool has_changed = row != NO_ID && change_of(change_in(pane->comparison,
                                                           (struct row_ref){ ROW_LINE, row })) != 0;
    if (why == REFRESH_ENTERED && has_changed && table_view_seek(&pane->lines, row))
        return;
    pane->lines.cursor.at = 0;
    select_line(app, pane);
}

static bool has_charts(const struct comparison *comparison)
{
    return has_footprint_chart(comparison->analyses[SIDE_BASE]->profile) &&
           has_footprint_chart(comparison->analyses[SIDE_NEW]->profile);
}

static void draw_sides(const struct changed_memory *pane, struct canvas canvas)
{
    struct analysis *const *sides = pane->comparison->analyses;
    struct chart_scale base = footprint_scale(sides[SIDE_BASE]->profile),
                       now = footprint_scale(sides[SIDE_NEW]->profile);
    struct chart_scale scale = { fmax(base.seconds, now.seconds), fmax(base.bytes, now.bytes) };
    int half = canvas.width / 2;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct canvas part = canvas_part(canvas, (int)side * half, 0, half, canvas.height);
        line_id line =
            paired_id(pane->comparison->pairing, ROW_LINE, table_view_row(&pane->lines), side);
        draw_footprint_chart(canvas_part(part, 0, 0, half, part.height - 1), sides[side]->profile,
                             scale, line);
        int x = canvas_text(part, 1, part.height - 1, STYLE_HEADING, side_name(side));
        draw_memory_totals(canvas_part(part, x + 1, part.height - 1, half, 1), sides[side]);
    }
}

static void draw(struct app *app, void *state, struct drawing *drawing)
{
    (void)app;
    struct changed_memory *pane = state;
    struct canvas canvas = drawing->canvas;
    pane->table_y = height_above_memory_table(has_charts(pane->comparison),
                                              table_view_height(&pane->lines), canvas.height);
    buffer_printf(&drawing->title, "Memory: %s",
                  pane->comparison->analyses[SIDE_NEW]->metric->name);
    draw_sides(pane, canvas_part(canvas, 0, 0, canvas.width, pane->table_y));
    table_view_draw(&pane->lines,
                    canvas_part(canvas, 0, pane->table_y, canvas.width, canvas.height), drawing);
}

static bool act(struct app *app, void *state, enum action action)
{
    struct changed_memory *pane = state;
    if (action == ACTION_ENTER) {
        app_enter_source(app);
    } else if (action == ACTION_NEXT_FORM) {
        pane->by_allocation = !pane->by_allocation;
        refresh(app, state, REFRESH_RERANKED);
    } else if (table_view_act(&pane->lines, action)) {
        select_line(app, pane);
    } else {
        return false;
    }
    return true;
}

static void click(struct app *app, void *state, int x, int y)
{
    struct changed_memory *pane = state;
    if (table_view_click(&pane->lines, x, y - pane->table_y))
        app_enter_source(app);
    else
        select_line(app, pane);
}

static int height(struct app *app, void *state, int room)
{
    (void)app;
    const struct changed_memory *pane = state;
    return height_of_memory_view(has_charts(pane->comparison), table_view_height(&pane->lines),
                                 room);
}

static bool offers(struct app *app, enum action action)
{
    return action != ACTION_NEXT_FORM || shared_role(app, true) != shared_role(app, false);
}

static const struct pane_type changed_memory_pane = {
    .state_size = sizeof(struct changed_memory),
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
    return app->comparing && shared_role(app, false) != ROLE_COUNT;
}

const struct view changed_memory_view = { ACTION_MEMORY, "Memory", has_memory, &changed_memory_pane,
                                          .is_tall = true };
