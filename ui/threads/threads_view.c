/* A bucket bar for each thread and process, and the place to choose among them. */
#include <math.h>
#include <stdlib.h>

#include "ui/compare/panes.h"
#include "ui/threads/thread_rows.h"
#include "ui/widgets/bar.h"
#include "ui/widgets/cursor.h"

enum {
    NAME_X = 5,
    AMOUNT_WIDTH = 9,
    PERCENT_WIDTH = 7,
    STATE_WIDTH = 7,
    CHANGE_WIDTH = 11,
    NARROWEST_NAME = 14
};

struct threads_pane {
    thread_row_list rows;
    struct cursor cursor;
};

static const struct thread_row *cursor_row(const struct threads_pane *pane)
{
    return &pane->rows.items[pane->cursor.at];
}

static void refresh(struct app *app, void *state, enum refresh why)
{
    struct threads_pane *pane = state;
    bool is_first = pane->rows.count == 0;
    (void)why;
    free(pane->rows.items);
    const struct analysis *base = app->comparing ? comparison_of(app)->analyses[SIDE_BASE] : NULL;
    pane->rows = list_thread_rows(app->analysis, base, app->filter.regex);
    pane->cursor.at += is_first;
    cursor_set_count(&pane->cursor, pane->rows.count);
}

static void release(void *state)
{
    free(((struct threads_pane *)state)->rows.items);
}

/* The source pane shows where the thread spends most. */
static void select_row(struct app *app, const struct threads_pane *pane)
{
    const charge_list *charges = &app->analysis->breakdown.charges;
    const struct charge *largest = NULL;
    for (size_t i = 0; i < charges->count; i++) {
        const struct charge *charge = &charges->items[i];
        if (charge->thread != NO_ID && charge->stack != NO_ID &&
            (!largest || charge->amount > largest->amount) &&
            row_holds_thread(cursor_row(pane), app->analysis->profile, charge->thread))
            largest = charge;
    }
    if (largest)
        app_select(app, (struct selection){ largest->anchor, openable_place_of_stack(
                                                                 app->analysis, largest->stack) });
}

static bool is_chosen(const struct analysis *analysis, const struct thread_row *row)
{
    const bool *chosen = analysis->scope.threads;
    if (!chosen || row->kind == ALL_THREADS)
        return !chosen && row->kind == ALL_THREADS;
    if (row->kind == ONE_THREAD)
        return row->thread != NO_ID && chosen[row->thread];
    for (thread_id id = 0; id < analysis->profile->threads.count; id++)
        if (row_holds_thread(row, analysis->profile, id) && !chosen[id])
            return false;
    return true;
}

static void choose(struct app *app, const struct thread_row *row, bool keeps_others)
{
    const struct profile *profile = app->analysis->profile;
    struct scope scope = app->analysis->scope;
    bool *flags = xcalloc(profile->threads.count, sizeof *flags);
    bool wanted = !keeps_others || !is_chosen(app->analysis, row);
    size_t count = 0;
    for (thread_id id = 0; id < profile->threads.count; id++) {
        flags[id] = row_holds_thread(row, profile, id)
                        ? wanted
                        : keeps_others && scope.threads && scope.threads[id];
        count += flags[id];
    }
    scope.threads = count == 0 || count == profile->threads.count ? NULL : flags;
    app_set_scope(app, scope);
    free(flags);
}

static void draw_name(const struct thread_row *row, struct canvas cell, bool names_process)
{
    enum style style = row->is_parked            ? STYLE_QUIET
                       : row->kind == ONE_THREAD ? STYLE_TEXT
                                                 : STYLE_STRONG;
    int x = row->is_nested ? 2 : 0;
    x = canvas_fit(cell, x, 0, cell.width - x, style, row->name) + 1;
    if (!names_process || row->kind != ONE_THREAD || row->is_nested || !row->process)
        return;
    struct span command = span_of(row->process), id;
    span_next_word(&command, &id);
    bool repeats_id = span_equal(span_from(span_of(row->name), strlen("process ")), id);
    canvas_fit(cell, x, 0, cell.width - x, STYLE_QUIET,
               repeats_id ? span_trim(command).start : row->process);
}

static bool has_several_processes(const struct threads_pane *pane)
{
    for (size_t i = 2; i < pane->rows.count; i++)
        if (pane->rows.items[i].process != pane->rows.items[1].process)
            return true;
    return false;
}

static int name_width(const struct threads_pane *pane, int room)
{
    int width = NARROWEST_NAME;
    for (size_t i = 0; i < pane->rows.count && width < room; i++)
        width =
            larger(width, width_of(pane->rows.items[i].name) + 2 * pane->rows.items[i].is_nested);
    return has_several_processes(pane) ? room : smaller(width, room);
}

static void draw_figures(const struct app *app, const struct threads_pane *pane,
                         const struct thread_row *row, struct canvas line)
{
    enum style style = row->is_parked ? STYLE_QUIET : STYLE_TEXT;
    double percent = percent_of(row->cost.amount, pane->rows.items[0].cost.amount);
    int x = AMOUNT_WIDTH + PERCENT_WIDTH;
    canvas_right(line, AMOUNT_WIDTH, 0, style,
                 format_amount(row->cost.amount, breakdown_metric(app->analysis)->unit).text);
    canvas_right(line, x, 0, style, format_amount(percent, UNIT_PERCENT).text);
    canvas_text(line, x + 1, 0, STYLE_QUIET, row->is_parked ? "parked" : "");
    x += 1 + STATE_WIDTH;
    draw_labelled_bar(line, x, 0, line.width - x - 1, row->cost.buckets, row->cost.amount);
}

static int side_width(struct canvas line)
{
    return (line.width - CHANGE_WIDTH) / SIDE_COUNT;
}

static void draw_change(const struct app *app, const struct thread_row *row, struct canvas line)
{
    const struct comparison *comparison = comparison_of(app);
    const struct thread_cost *costs[SIDE_COUNT] = { &row->base_cost, &row->cost };
    bool adds_up = app->analysis->breakdown.metric == app->analysis->scope.metric;
    struct change change = compare_amounts(comparison, row->base_cost.amount, row->cost.amount);
    if (adds_up && row->base_cost.amount != 0 && row->cost.amount != 0) {
        canvas_right(line, CHANGE_WIDTH - 2, 0, style_of_outcome(change.outcome),
                     format_change(change_of(change), comparison->unit).text);
        canvas_text(line, CHANGE_WIDTH - 1, 0, style_of_outcome(change.outcome),
                    mark_of_outcome(change.outcome));
    } else if (adds_up && row->base_cost.amount != row->cost.amount) {
        /* Without a name, a thread is known by its id, which changes from run to run. */
        canvas_right(line, CHANGE_WIDTH - 2, 0, STYLE_MEDIUM,
                     fate_name(row->cost.amount != 0 ? FATE_NEW : FATE_GONE));
    }
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct canvas part =
            canvas_part(line, CHANGE_WIDTH + (int)side * side_width(line), 0, side_width(line), 1);
        if (costs[side]->amount == 0)
            continue;
        canvas_right(
            part, AMOUNT_WIDTH, 0, STYLE_TEXT,
            format_amount(costs[side]->amount, breakdown_metric(comparison->analyses[side])->unit)
                .text);
        draw_labelled_bar(part, AMOUNT_WIDTH + 1, 0, part.width - AMOUNT_WIDTH - 2,
                          costs[side]->buckets, costs[side]->amount);
    }
}

static void draw_change_headings(struct canvas line)
{
    canvas_right(line, CHANGE_WIDTH - 2, 0, STYLE_HEADING, "Change");
    canvas_right(line, CHANGE_WIDTH + AMOUNT_WIDTH, 0, STYLE_HEADING, "Base");
    canvas_right(line, CHANGE_WIDTH + side_width(line) + AMOUNT_WIDTH, 0, STYLE_HEADING, "New");
}

static void draw_headings(const struct app *app, struct canvas line)
{
    canvas_right(line, AMOUNT_WIDTH, 0, STYLE_HEADING,
                 title_of_metric(breakdown_metric(app->analysis)));
    canvas_right(line, AMOUNT_WIDTH + PERCENT_WIDTH, 0, STYLE_HEADING, "%");
    canvas_text(line, AMOUNT_WIDTH + PERCENT_WIDTH + 1 + STATE_WIDTH, 0, STYLE_HEADING,
                "What it did");
}

static void draw(struct app *app, void *state, struct drawing *drawing)
{
    struct threads_pane *pane = state;
    struct canvas canvas = drawing->canvas;
    int names = name_width(pane, canvas.width * 3 / 10);
    int figures_x = NAME_X + names;
    int bar_x =
        figures_x + (app->comparing ? CHANGE_WIDTH : AMOUNT_WIDTH + PERCENT_WIDTH + STATE_WIDTH);
    bool names_process = has_several_processes(pane);
    buffer_add_text(&drawing->title, "Threads");
    if (cursor_row(pane)->is_parked)
        buffer_add_text(&drawing->remark, "parked: it only waited, so the verdict leaves it out");
    else
        buffer_printf(&drawing->remark, "%zu threads", app->analysis->profile->threads.count);
    canvas_text(canvas, NAME_X, 0, STYLE_HEADING, "Thread");
    if (app->comparing)
        draw_change_headings(canvas_part(canvas, figures_x, 0, canvas.width, 1));
    else
        draw_headings(app, canvas_part(canvas, figures_x, 0, canvas.width, 1));
    cursor_fit(&pane->cursor, canvas.height - 1);
    for (size_t i = pane->cursor.top;
         i < pane->rows.count && i < pane->cursor.top + (size_t)pane->cursor.height; i++) {
        const struct thread_row *row = &pane->rows.items[i];
        int y = 1 + (int)(i - pane->cursor.top);
        bool chosen = is_chosen(app->analysis, row);
        canvas_text(canvas, 1, y, chosen ? STYLE_KEY : STYLE_QUIET, chosen ? "[x]" : "[ ]");
        draw_name(row, canvas_part(canvas, NAME_X, y, names, 1), names_process);
        if (app->comparing)
            draw_change(app, row, canvas_part(canvas, figures_x, y, canvas.width, 1));
        else
            draw_figures(app, pane, row, canvas_part(canvas, figures_x, y, canvas.width, 1));
        if (i == pane->cursor.at) /* the bar keeps its colours */
            canvas_mark_cursor(canvas_part(canvas, 0, y, bar_x, 1), 0, drawing->focused);
    }
}

static void show_chosen(struct app *app, const struct thread_row *row)
{
    if (!is_chosen(app->analysis, row))
        choose(app, row, false);
    if (!app_go_back(app))
        app_show_view(app, ACTION_FUNCTIONS);
    app_changed(app, REFRESH_RERANKED);
}

static bool act(struct app *app, void *state, enum action action)
{
    struct threads_pane *pane = state;
    if (action == ACTION_TOGGLE)
        choose(app, cursor_row(pane), cursor_row(pane)->kind != ALL_THREADS);
    else if (action == ACTION_ENTER)
        show_chosen(app, cursor_row(pane));
    else if (cursor_act(&pane->cursor, action))
        select_row(app, pane);
    else
        return false;
    return true;
}

static void click(struct app *app, void *state, int x, int y)
{
    struct threads_pane *pane = state;
    if (!cursor_click(&pane->cursor, y - 1))
        return;
    select_row(app, pane);
    if (x < NAME_X)
        act(app, state, ACTION_TOGGLE);
}

static int height(struct app *app, void *state, int room)
{
    (void)app;
    size_t rows = ((struct threads_pane *)state)->rows.count + 1;
    return rows < (size_t)room * 3 / 5 ? (int)rows : room * 3 / 5;
}

static const struct hint hints[] = {
    { ACTION_ENTER, "show it" },
    { ACTION_TOGGLE, "add or remove" },
    { ACTION_FIND, "filter" },
    { ACTION_EDIT, "edit" },
    { 0 },
};

static const struct pane_type threads_pane = {
    .state_size = sizeof(struct threads_pane),
    .refresh = refresh,
    .release = release,
    .draw = draw,
    .act = act,
    .click = click,
    .height = height,
    .hints = hints,
};

static bool has_threads(const struct app *app)
{
    return app->analysis->profile->threads.count > 0;
}

const struct view threads_view = { ACTION_THREADS, "Threads", has_threads, &threads_pane };
