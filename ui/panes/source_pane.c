/* The selected line in its file, with each line's figures. */
#include <limits.h>
#include <math.h>

#include "base/text.h"
#include "ui/panes/panes.h"
#include "ui/widgets/cursor.h"
#include "ui/widgets/gutter.h"

enum { SCROLL_STEP = 8, FURTHEST_SCROLL = 4096, TEXT_KEPT_WIDTH = 44 };

#define HOT_PERCENT 1.0

struct source_pane {
    struct code code;
    struct cursor cursor;
    unsigned followed; /* the selection move that it last went to */
    int margin;        /* of the indent, cut off */
    int scroll;        /* sideways */
    int first_row;     /* under the headings and any warning */
};

static bool has_file(const struct source_pane *pane)
{
    return pane->code.analysis != NULL;
}

static struct place cursor_place(const struct source_pane *pane)
{
    if (!has_file(pane))
        return NO_PLACE;
    uint32_t number = pane->code.numbers.count ? pane->code.numbers.items[pane->cursor.at] : 0;
    return (struct place){ pane->code.file, number, code_function(&pane->code, number) };
}

static void follow_selection(struct app *app, struct source_pane *pane)
{
    struct place place = app->selection.place;
    if (place.file == NO_ID) {
        code_free(&pane->code);
        return;
    }
    bool is_new_file = !has_file(pane) || pane->code.file != place.file;
    if (is_new_file) {
        code_load(&pane->code, app->analysis, place.file);
        cursor_set_count(&pane->cursor, pane->code.numbers.count);
    }
    if (pane->followed != app->selection_moves) {
        cursor_jump(&pane->cursor,
                    code_index_of(&pane->code, place.line
                                                   ? place.line
                                                   : code_definition(&pane->code, place.function)));
        pane->cursor.wants_centre = true;
        pane->scroll = 0;
    }
    pane->followed = app->selection_moves;
}

static void refresh(struct app *app, void *state, enum refresh why)
{
    (void)app, (void)why;
    code_free(&((struct source_pane *)state)->code);
}

static void release(void *state)
{
    code_free(&((struct source_pane *)state)->code);
}

/* Gives the lines taken. */
static int draw_warning(const struct code *code, struct canvas canvas)
{
    struct span rest = span_of(code->source->warning), line;
    int y = 0, most = canvas.height > 8 || code->numbers.count < 3 ? 3 : canvas.height > 4 ? 2 : 1;
    enum style style = code->source->origin == SOURCE_MISSING ? STYLE_QUIET : STYLE_MEDIUM;
    for (; y < most - 1 && text_next_wrapped(&rest, canvas.width - 2, &line); y++)
        canvas_span(canvas, 1, y, style, line);
    if (rest.length)
        canvas_fit(canvas, 1, y++, canvas.width - 2, style, rest.start);
    return y;
}

static int least_indent(const struct source_pane *pane)
{
    int least = INT_MAX;
    for (size_t i = pane->cursor.top; i < cursor_end(&pane->cursor); i++)
        least = smaller(least, code_indent(&pane->code, pane->code.numbers.items[i]));
    return least;
}

static void draw_lines(struct app *app, struct source_pane *pane, struct canvas canvas,
                       bool focused)
{
    const struct code *code = &pane->code;
    struct gutter gutter =
        plan_gutter(code, larger(smaller(canvas.width - TEXT_KEPT_WIDTH, canvas.width * 9 / 20),
                                 canvas.width / 3));
    int y = draw_warning(code, canvas);
    if (code->numbers.count && canvas.height - y > 2)
        draw_gutter_headings(gutter, code, canvas_part(canvas, 1, y++, canvas.width, 1));
    pane->first_row = y;
    if (canvas.height - y != pane->cursor.height)
        pane->cursor.wants_centre = true;
    bool has_jumped = pane->cursor.wants_centre;
    if (has_jumped && !code->analysis->tally->has_lines) {
        pane->cursor.wants_centre = false; /* a function's figures are about the lines below */
        pane->cursor.top = pane->cursor.at;
    }
    cursor_fit(&pane->cursor, canvas.height - y);
    pane->margin =
        next_margin(pane->margin, has_jumped, least_indent(pane), canvas.width - gutter.width);
    for (size_t i = pane->cursor.top; i < code->numbers.count && y < canvas.height; i++, y++) {
        uint32_t number = code->numbers.items[i];
        draw_gutter(gutter, code, number, canvas_part(canvas, 1, y, gutter.width, 1));
        code_draw_text(code, number, canvas_part(canvas, 1 + gutter.width, y, canvas.width, 1),
                       pane->margin + pane->scroll, app->search.regex);
        if (i != pane->cursor.at)
            continue;
        canvas_mark_cursor(canvas, y, focused);
        mark_line_number(gutter, canvas_part(canvas, 1, y, gutter.width, 1));
    }
}

static void draw(struct app *app, void *state, struct drawing *drawing)
{
    struct source_pane *pane = state;
    follow_selection(app, pane);
    if (!has_file(pane)) {
        buffer_add_text(&drawing->title, "Source");
        canvas_fit(drawing->canvas, 1, 0, drawing->canvas.width - 2, STYLE_QUIET,
                   "The profile names no source for this.");
        return;
    }
    const struct profile *profile = app->analysis->profile;
    struct place place = cursor_place(pane);
    value_print(&drawing->title, value_place(profile_path(profile, place.file), place.line));
    function_id selected = app->selection.function, shown = app->selection.place.function;
    if (selected != NO_ID && shown != NO_ID && selected != shown && !drawing->focused)
        buffer_printf(&drawing->remark, "called from %s", profile_function_name(profile, shown));
    else
        describe_line(&pane->code, place.line, &drawing->remark);
    draw_lines(app, pane, drawing->canvas, drawing->focused);
}

/* From 1% of the run; or of the file's hottest line, in a file that is cool throughout. */
static double hot_threshold(const struct code *code)
{
    const struct tally *tally = code->analysis->tally;
    double hottest = 0;
    for (size_t i = 0; i < code->numbers.count; i++) {
        struct cost cost = code_cost(code, tally, code->numbers.items[i]);
        hottest = fmax(hottest, fmax(cost.self, cost.total));
    }
    return fmin(tally->whole * HOT_PERCENT / 100, hottest / 4);
}

static bool is_stop(const struct code *code, uint32_t number, struct regex *search,
                    double threshold)
{
    if (search)
        return code_text(code, number).start && regex_matches(search, code_text(code, number));
    struct cost cost = code_cost(code, code->analysis->tally, number);
    double most = fmax(cost.self, cost.total);
    return (most > 0 && most >= threshold) || code_leak(code, number);
}

static void go_to_next_stop(struct app *app, struct source_pane *pane, bool forward)
{
    const struct code *code = &pane->code;
    size_t count = code->numbers.count, at = pane->cursor.at;
    double threshold = app->search.regex ? 0 : hot_threshold(code);
    for (size_t tried = 0; tried < count; tried++) {
        at = (at + (forward ? 1 : count - 1)) % count;
        if (is_stop(code, code->numbers.items[at], app->search.regex, threshold)) {
            cursor_jump(&pane->cursor, at);
            return;
        }
    }
    app_say(app, "%s",
            app->search.regex ? "No line of this file matches" : "No line of this file has a cost");
}

static bool act(struct app *app, void *state, enum action action)
{
    struct source_pane *pane = state;
    follow_selection(app, pane);
    if (action == ACTION_EDIT)
        app_edit(app, app->analysis->run, cursor_place(pane));
    else if (action == ACTION_COPY)
        app_copy(app, app->analysis->run, cursor_place(pane));
    else if (!has_file(pane))
        return false;
    else if (action == ACTION_NEXT_MATCH || action == ACTION_PREVIOUS_MATCH)
        go_to_next_stop(app, pane, action == ACTION_NEXT_MATCH);
    else if (action == ACTION_LEFT || action == ACTION_RIGHT)
        pane->scroll =
            smaller(larger(pane->scroll + (action == ACTION_LEFT ? -SCROLL_STEP : SCROLL_STEP), 0),
                    FURTHEST_SCROLL);
    else
        return cursor_act(&pane->cursor, action);
    return true;
}

static void click(struct app *app, void *state, int x, int y)
{
    (void)x;
    struct source_pane *pane = state;
    follow_selection(app, pane);
    cursor_click(&pane->cursor, y - pane->first_row);
}

static const struct hint hints[] = {
    { ACTION_BACK, "back" },   { ACTION_EDIT, "edit" }, { ACTION_NEXT_MATCH, "next hot line" },
    { ACTION_FIND, "search" }, { ACTION_COPY, "copy" }, { 0 },
};

const struct pane_type source_pane = {
    .state_size = sizeof(struct source_pane),
    .refresh = refresh,
    .release = release,
    .draw = draw,
    .act = act,
    .click = click,
    .hints = hints,
};
