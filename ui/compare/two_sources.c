/* The selected line in both versions of its file, which scroll together. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "ui/compare/facing_lines.h"
#include "ui/compare/panes.h"
#include "ui/widgets/cursor.h"

enum {
    TWO_COLUMNS_FROM_WIDTH = 80,
    WITH_TOTALS_FROM_WIDTH = 100,
    SCROLL_STEP = 8,
    FURTHEST_SCROLL = 4096
};

struct two_sources {
    struct facing facing;
    struct facing_plan plan;
    int planned_width;
    struct cursor cursor;
    unsigned followed; /* the selection move that it last went to */
    enum side side;    /* of the place that the layout is anchored on */
    struct place place;
    int margin;    /* of the indent, cut off */
    int scroll;    /* sideways */
    int first_row; /* under the headings and any warning */
};

static bool has_file(const struct two_sources *pane)
{
    return pane->facing.comparison != NULL;
}

static void lay_out(struct app *app, struct two_sources *pane, bool is_one_column)
{
    size_t row =
        facing_load(&pane->facing, comparison_of(app), pane->side, pane->place, is_one_column);
    cursor_set_count(&pane->cursor, pane->facing.rows.count);
    cursor_jump(&pane->cursor, row);
    pane->cursor.wants_centre = true;
    pane->planned_width = 0;
}

/* So that a new layout keeps the cursor on its line. */
static void anchor_on_cursor(struct two_sources *pane)
{
    if (pane->facing.rows.count == 0)
        return;
    if (!facing_place(&pane->facing, pane->cursor.at, pane->side).line)
        pane->side = other_side(pane->side);
    pane->place = facing_place(&pane->facing, pane->cursor.at, pane->side);
}

static void follow_selection(struct app *app, struct two_sources *pane, bool is_one_column)
{
    bool has_moved = pane->followed != app->selection_moves;
    if (has_moved) {
        pane->followed = app->selection_moves;
        pane->side = selected_side(app);
        pane->place = app->selection.place;
        pane->scroll = 0;
    }
    if (pane->place.file == NO_ID)
        facing_free(&pane->facing);
    else if (has_moved || !has_file(pane) || pane->facing.is_one_column != is_one_column)
        lay_out(app, pane, is_one_column);
}

static void refresh(struct app *app, void *state, enum refresh why)
{
    (void)app, (void)why;
    facing_free(&((struct two_sources *)state)->facing);
}

static void release(void *state)
{
    facing_free(&((struct two_sources *)state)->facing);
}

/* Gives the lines taken. */
static int draw_warnings(const struct facing *facing, struct canvas canvas)
{
    int y = 0;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (facing_warning(facing, side))
            canvas_fit(canvas, 1, y++, canvas.width - 2, STYLE_MEDIUM,
                       facing_warning(facing, side));
    return y;
}

static int least_indent(const struct two_sources *pane)
{
    const struct facing *facing = &pane->facing;
    int least = INT_MAX;
    for (size_t row = pane->cursor.top; row < cursor_end(&pane->cursor); row++)
        for (enum side side = 0; side < SIDE_COUNT; side++)
            least = smaller(
                least, code_indent(&facing->codes[side], facing->rows.items[row].numbers[side]));
    return least;
}

static void draw_rows(struct app *app, struct two_sources *pane, struct canvas canvas, bool focused)
{
    const struct facing *facing = &pane->facing;
    if (pane->planned_width != canvas.width)
        pane->plan = plan_facing(facing, canvas.width - 1);
    pane->planned_width = canvas.width;
    pane->plan.search = app->search.regex;

    int y = draw_warnings(facing, canvas);
    if (facing->rows.count && canvas.height - y > 2)
        draw_facing_headings(facing, pane->plan, canvas_part(canvas, 1, y++, canvas.width, 1));
    pane->first_row = y;
    pane->cursor.wants_centre |= canvas.height - y != pane->cursor.height;
    bool has_jumped = pane->cursor.wants_centre;
    cursor_fit(&pane->cursor, canvas.height - y);
    pane->margin = next_margin(pane->margin, has_jumped, least_indent(pane), canvas.width / 2);
    pane->plan.scroll = pane->margin + pane->scroll;
    for (size_t row = pane->cursor.top; row < facing->rows.count && y < canvas.height; row++, y++) {
        draw_facing_row(facing, pane->plan, row, canvas_part(canvas, 1, y, canvas.width, 1));
        if (row == pane->cursor.at)
            canvas_mark_cursor(canvas, y, focused);
    }
}

static void write_labels(const struct two_sources *pane, struct drawing *drawing)
{
    const struct facing *facing = &pane->facing;
    size_t row = pane->cursor.at;
    /* A line that was replaced speaks for itself, not for the one that now faces it. */
    bool is_replaced = pane->side == SIDE_BASE && facing_place(facing, row, SIDE_BASE).line &&
                       facing->rows.items[row].is_edit;
    struct place now = is_replaced ? NO_PLACE : facing_place(facing, row, SIDE_NEW);
    enum side side = now.line ? SIDE_NEW : pane->side;
    struct place place = now.line ? now : pane->place;
    value_print(
        &drawing->title,
        value_place(profile_path(facing->comparison->pairing->sides[side].profile, place.file),
                    place.line));
    if (side == SIDE_BASE)
        buffer_add_text(&drawing->remark, "base run's line");

    struct change change =
        facing_change(facing, row, is_replaced ? SIDE_BASE : facing_leading_side(facing, row));
    if (change.amounts[SIDE_BASE] == 0 && change.amounts[SIDE_NEW] == 0)
        return;
    buffer_printf(&drawing->remark, "%s%s %s", side == SIDE_BASE ? " · " : "",
                  format_change(change_of(change), facing->comparison->unit).text,
                  facing->comparison->of_shares ? "of the run" : outcome_name(change.outcome));
    drawing->remark_style = style_of_outcome(change.outcome);
}

static void draw(struct app *app, void *state, struct drawing *drawing)
{
    struct two_sources *pane = state;
    int needed = app->analysis->tally->has_lines ? TWO_COLUMNS_FROM_WIDTH : WITH_TOTALS_FROM_WIDTH;
    follow_selection(app, pane, drawing->canvas.width < needed);
    if (has_file(pane)) {
        write_labels(pane, drawing);
        draw_rows(app, pane, drawing->canvas, drawing->focused);
        return;
    }
    buffer_add_text(&drawing->title, "Source");
    canvas_fit(drawing->canvas, 1, 0, drawing->canvas.width - 2, STYLE_QUIET,
               "The profile names no source for this.");
}

static bool is_stop(const struct facing *facing, size_t row, struct regex *search, bool takes_noise)
{
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        uint32_t number = facing->rows.items[row].numbers[side];
        if (!number)
            continue;
        struct span text = code_text(&facing->codes[side], number);
        struct change change = facing_change(facing, row, side);
        if (search ? facing->shows_text[side] && text.start && regex_matches(search, text)
                   : is_flagged(change.outcome) || (takes_noise && change_of(change) != 0))
            return true;
    }
    return false;
}

/* Looks from the row after `from` to the end of the file, or before it to the start. */
static bool go_to_stop(struct two_sources *pane, size_t from, bool forward, struct regex *search,
                       bool takes_noise)
{
    for (size_t row = from; (row += forward ? 1 : SIZE_MAX) < pane->facing.rows.count;) {
        if (is_stop(&pane->facing, row, search, takes_noise)) {
            cursor_jump(&pane->cursor, row);
            return true;
        }
    }
    return false;
}

/* The flagged row in the next or previous file that has any; NO_ID when no other has. */
static struct row_ref change_in_next_file(const struct app *app, const struct two_sources *pane,
                                          bool forward)
{
    const struct comparison *comparison = comparison_of(app);
    const struct pairing *pairing = comparison->pairing;
    size_t file_count = comparison_row_count(comparison, ROW_FILE), nearest = file_count;
    uint32_t here = paired_row(pairing, ROW_FILE, pane->side, pane->place.file);
    struct row_ref best = { .row = NO_ID };
    for (size_t i = 0; i < comparison->worse.count + comparison->better.count; i++) {
        struct row_ref ref = i < comparison->worse.count
                                 ? comparison->worse.items[i]
                                 : comparison->better.items[i - comparison->worse.count];
        enum side side = costlier_side(comparison, ref);
        uint32_t file =
            paired_row(pairing, ROW_FILE, side, landing_place(comparison, ref, side).file);
        size_t distance =
            (file_count + (forward ? (size_t)file - here : (size_t)here - file)) % file_count;
        if (file != NO_ID && distance > 0 && distance < nearest) {
            nearest = distance;
            best = ref;
        }
    }
    return best;
}

static void go_to_next_stop(struct app *app, struct two_sources *pane, bool forward)
{
    const struct comparison *comparison = comparison_of(app);
    struct regex *search = app->search.regex;
    bool takes_noise = comparison->worse.count + comparison->better.count == 0;
    if (go_to_stop(pane, pane->cursor.at, forward, search, takes_noise))
        return;
    struct row_ref elsewhere =
        search ? (struct row_ref){ .row = NO_ID } : change_in_next_file(app, pane, forward);
    if (elsewhere.row != NO_ID)
        comparing_select_row(app, elsewhere);
    else if (!go_to_stop(pane, forward ? SIZE_MAX : pane->facing.rows.count, forward, search,
                         takes_noise))
        app_say(app, "%s",
                search ? "No line of this file matches" : "No line of this file changed in cost");
}

/* The working copy is the new version, so a line that is gone opens where it used to be. */
static void edit_or_copy(struct app *app, const struct two_sources *pane, enum action action)
{
    struct place now = facing_place(&pane->facing, pane->cursor.at, SIDE_NEW);
    for (size_t row = pane->cursor.at; action != ACTION_COPY && !now.line &&
                                       pane->facing.shows_text[SIDE_BASE] &&
                                       ++row < pane->facing.rows.count;)
        now = facing_place(&pane->facing, row, SIDE_NEW);
    enum side side = now.line ? SIDE_NEW : pane->side;
    struct place place = now.line ? now : pane->place;
    if (action == ACTION_COPY)
        app_copy(app, app->comparing->pairing->sides[side].run, place);
    else
        comparing_edit(app, side, place);
}

static bool act(struct app *app, void *state, enum action action)
{
    struct two_sources *pane = state;
    follow_selection(app, pane, pane->facing.is_one_column);
    bool is_done = true;
    if (action == ACTION_EDIT || action == ACTION_COPY)
        edit_or_copy(app, pane, action);
    else if (!has_file(pane))
        return false;
    else if (action == ACTION_NEXT_MATCH || action == ACTION_PREVIOUS_MATCH)
        go_to_next_stop(app, pane, action == ACTION_NEXT_MATCH);
    else if (action == ACTION_LEFT || action == ACTION_RIGHT)
        pane->scroll =
            smaller(larger(pane->scroll + (action == ACTION_LEFT ? -SCROLL_STEP : SCROLL_STEP), 0),
                    FURTHEST_SCROLL);
    else
        is_done = cursor_act(&pane->cursor, action);
    anchor_on_cursor(pane);
    return is_done;
}

static void click(struct app *app, void *state, int x, int y)
{
    (void)x;
    struct two_sources *pane = state;
    follow_selection(app, pane, pane->facing.is_one_column);
    cursor_click(&pane->cursor, y - pane->first_row);
    anchor_on_cursor(pane);
}

static const struct hint hints[] = {
    { ACTION_BACK, "back" },   { ACTION_EDIT, "edit" }, { ACTION_NEXT_MATCH, "next change" },
    { ACTION_FIND, "search" }, { ACTION_COPY, "copy" }, { 0 },
};

const struct pane_type two_sources_pane = {
    .state_size = sizeof(struct two_sources),
    .refresh = refresh,
    .release = release,
    .draw = draw,
    .act = act,
    .click = click,
    .hints = hints,
};
