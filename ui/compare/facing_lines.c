#include "ui/compare/facing_lines.h"

#include <math.h>
#include <stdio.h>

#include "base/path.h"
#include "ui/compare/panes.h"

enum { FIGURE_WIDTH = 8, MARKS_WIDTH = 4, NARROWEST_TEXT = 24, NARROWEST_SINGLE_TEXT = 40 };

#define CHOSEN_ROLE ROLE_COUNT

/* Amounts, never shares: after a fix, untouched lines have a larger share and are no slower. */
static const struct figure {
    const char *title; /* NULL for the metric's own */
    enum role role;
    bool is_total;
    enum style style;
} kinds_of_figure[] = {
    { NULL, CHOSEN_ROLE, false, STYLE_TEXT },
    { "Total", CHOSEN_ROLE, true, STYLE_QUIET },
    { NULL, ROLE_TIME, false, STYLE_TEXT },
    { NULL, ROLE_PEAK_MEMORY, false, STYLE_MEMORY },
    { NULL, ROLE_LIVE_MEMORY, false, STYLE_MEMORY },
    { NULL, ROLE_GPU_TIME, true, STYLE_GPU },
    { NULL, ROLE_GPU_PERCENT, false, STYLE_GPU },
    { NULL, ROLE_GPU_MEMORY, false, STYLE_GPU },
};

static const struct tally *tally_of(const struct analysis *analysis, const struct figure *figure)
{
    return figure->role == CHOSEN_ROLE ? analysis->tally : analysis->by_role[figure->role];
}

static const struct metric *metric_of(const struct facing *facing, enum side side,
                                      const struct figure *figure)
{
    const struct analysis *analysis = facing->comparison->analyses[side];
    const struct tally *tally = tally_of(analysis, figure);
    return tally ? &analysis->profile->metrics.items[tally->metric] : NULL;
}

static double amount_of(const struct code *code, const struct figure *figure, uint32_t number)
{
    if (number == 0)
        return 0;
    struct cost cost = code_cost(code, tally_of(code->analysis, figure), number);
    return figure->is_total ? fmax(cost.total, figure->role == CHOSEN_ROLE ? 0 : cost.self)
                            : cost.self;
}

/* A total is worth a column only where it differs from the line's own cost. */
static bool says_something(const struct facing *facing, const struct figure *figure)
{
    if (figure->role == facing->comparison->analyses[SIDE_NEW]->metric->role && !figure->is_total)
        return false;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct code *code = &facing->codes[side];
        for (size_t i = 0; i < code->numbers.count; i++) {
            uint32_t number = code->numbers.items[i];
            double own = figure->role == CHOSEN_ROLE ? amount_of(code, kinds_of_figure, number) : 0;
            if (amount_of(code, figure, number) > own)
                return true;
        }
    }
    return false;
}

struct facing_plan plan_facing(const struct facing *facing, int width)
{
    struct facing_plan plan = { .figures = 1, .number_width = 3 };
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (facing->codes[side].numbers.count)
            plan.number_width =
                larger(plan.number_width,
                       snprintf(NULL, 0, "%u", ARRAY_LAST(facing->codes[side].numbers)));
    int room =
        facing->is_one_column ? (width - NARROWEST_SINGLE_TEXT) / 2 : width / 2 - NARROWEST_TEXT;
    room -= plan.number_width + MARKS_WIDTH / (facing->is_one_column ? 2 : 1) + FIGURE_WIDTH;
    /* Figures of whole functions say little without their callees. */
    if (!facing->comparison->analyses[SIDE_NEW]->tally->has_lines)
        room = larger(room, FIGURE_WIDTH);
    for (size_t i = 1; i < COUNT(kinds_of_figure) && room >= FIGURE_WIDTH; i++) {
        if (says_something(facing, &kinds_of_figure[i])) {
            plan.figures |= 1U << i;
            room -= FIGURE_WIDTH;
        }
    }
    return plan;
}

struct change facing_change(const struct facing *facing, size_t row, enum side side)
{
    struct row_ref ref = facing_subject(facing, row, side);
    if (ref.row == NO_ID)
        return (struct change){ 0 };
    struct change own = change_in(facing->comparison, ref);
    struct change total = compare_totals(facing->comparison, ref.kind, ref.row);
    return !is_flagged(own.outcome) && is_flagged(total.outcome) ? total : own;
}

static const char *title_of(const struct facing *facing, const struct figure *figure)
{
    const struct metric *metric = metric_of(facing, SIDE_NEW, figure);
    return figure->title ? figure->title
           : metric      ? title_of_metric(metric)
                         : roles[figure->role].title;
}

static void draw_figure(const struct facing *facing, const struct figure *figure, size_t row,
                        enum side side, struct canvas cell)
{
    double amount = amount_of(&facing->codes[side], figure, facing->rows.items[row].numbers[side]);
    if (amount == 0)
        return;
    enum style style = figure->style;
    if (figure->role == CHOSEN_ROLE) {
        struct row_ref ref = facing_subject(facing, row, side);
        struct change change = figure->is_total
                                   ? compare_totals(facing->comparison, ref.kind, ref.row)
                                   : change_in(facing->comparison, ref);
        style = is_flagged(change.outcome) ? style_of_outcome(change.outcome) : style;
    }
    canvas_right(cell, FIGURE_WIDTH - 1, 0, style,
                 format_amount(amount, metric_of(facing, side, figure)->unit).text);
}

static struct canvas next_cell(struct canvas line, int *x)
{
    *x += FIGURE_WIDTH;
    return canvas_part(line, *x - FIGURE_WIDTH, 0, FIGURE_WIDTH - 1, 1);
}

static int draw_change_mark(const struct facing *facing, size_t row, enum side side,
                            struct canvas line)
{
    enum outcome outcome = facing_change(facing, row, side).outcome;
    return canvas_text(line, 0, 0, style_of_outcome(outcome), mark_of_outcome(outcome));
}

static int draw_number(const struct facing *facing, struct facing_plan plan, size_t row,
                       enum side side, struct canvas line, int x)
{
    uint32_t number = facing->rows.items[row].numbers[side];
    if (number) {
        bool leaks = code_leak(&facing->codes[side], number) != NULL;
        canvas_printf(line, x, 0, STYLE_QUIET, "%*u", plan.number_width, number);
        canvas_text(line, x + plan.number_width, 0, STYLE_HIGH, leaks ? "!" : "");
    }
    return x + plan.number_width + 1;
}

static void draw_text(const struct facing *facing, struct facing_plan plan, size_t row,
                      enum side side, struct canvas line, int x)
{
    struct place place = facing_place(facing, row, side);
    if (!place.line)
        return;
    if (facing->rows.items[row].is_edit)
        canvas_overlay(line, x, 0,
                       canvas_text(line, x, 0, STYLE_MEDIUM, side == SIDE_BASE ? "-" : "+") - x,
                       STYLE_FILLED);
    struct canvas text = canvas_part(line, x + 2, 0, line.width, 1);
    const char *function =
        profile_function_name(facing->codes[side].analysis->profile, place.function);
    if (facing->shows_text[side])
        code_draw_text(&facing->codes[side], place.line, text, plan.scroll, plan.search);
    else if (function)
        canvas_fit(text, canvas_text(text, 0, 0, STYLE_QUIET, "in "), 0, text.width - 3,
                   STYLE_QUIET, function);
}

static struct canvas half_of(struct canvas line, enum side side)
{
    int width = (line.width - 1) / 2;
    return side == SIDE_BASE ? canvas_part(line, 0, 0, width, 1)
                             : canvas_part(line, width + 1, 0, line.width, 1);
}

static void draw_divider(struct canvas line)
{
    canvas_text(line, (line.width - 1) / 2, 0, STYLE_BORDER, "│");
}

static void draw_half(const struct facing *facing, struct facing_plan plan, size_t row,
                      enum side side, struct canvas half)
{
    int x = draw_change_mark(facing, row, side, half);
    for (size_t i = 0; i < COUNT(kinds_of_figure); i++)
        if (plan.figures & 1U << i)
            draw_figure(facing, &kinds_of_figure[i], row, side, next_cell(half, &x));
    draw_text(facing, plan, row, side, half, draw_number(facing, plan, row, side, half, x));
}

static void draw_in_one_column(const struct facing *facing, struct facing_plan plan, size_t row,
                               struct canvas line)
{
    int x = draw_change_mark(facing, row, facing_leading_side(facing, row), line);
    for (size_t i = 0; i < COUNT(kinds_of_figure); i++)
        for (enum side side = 0; side < SIDE_COUNT && (plan.figures & 1U << i); side++)
            draw_figure(facing, &kinds_of_figure[i], row, side, next_cell(line, &x));
    enum side shown = facing->rows.items[row].numbers[SIDE_NEW] ? SIDE_NEW : SIDE_BASE;
    x = draw_number(facing, plan, row, SIDE_BASE, line, x);
    draw_text(facing, plan, row, shown, line, draw_number(facing, plan, row, SIDE_NEW, line, x));
}

void draw_facing_row(const struct facing *facing, struct facing_plan plan, size_t row,
                     struct canvas line)
{
    if (facing->is_one_column) {
        draw_in_one_column(facing, plan, row, line);
        return;
    }
    draw_half(facing, plan, row, SIDE_BASE, half_of(line, SIDE_BASE));
    draw_half(facing, plan, row, SIDE_NEW, half_of(line, SIDE_NEW));
    draw_divider(line);
}

static void draw_half_heading(const struct facing *facing, struct facing_plan plan, enum side side,
                              struct canvas half)
{
    int x = 1;
    for (size_t i = 0; i < COUNT(kinds_of_figure); i++)
        if (plan.figures & 1U << i)
            canvas_right(next_cell(half, &x), FIGURE_WIDTH - 1, 0, STYLE_HEADING,
                         title_of(facing, &kinds_of_figure[i]));
    const struct code *code = &facing->codes[side];
    x = canvas_text(half, x + plan.number_width + MARKS_WIDTH - 1, 0, STYLE_HEADING,
                    side == SIDE_BASE ? "Base " : "New ");
    canvas_fit(half, x, 0, half.width - x, STYLE_QUIET,
               code->analysis ? path_base_name(profile_path(code->analysis->profile, code->file))
                              : "has no figures for this file");
}

void draw_facing_headings(const struct facing *facing, struct facing_plan plan, struct canvas line)
{
    if (!facing->is_one_column) {
        draw_half_heading(facing, plan, SIDE_BASE, half_of(line, SIDE_BASE));
        draw_half_heading(facing, plan, SIDE_NEW, half_of(line, SIDE_NEW));
        draw_divider(line);
        return;
    }
    int x = 1;
    for (size_t i = 0; i < COUNT(kinds_of_figure); i++) {
        if (!(plan.figures & 1U << i))
            continue;
        canvas_right(next_cell(line, &x), FIGURE_WIDTH - 1, 0, STYLE_HEADING,
                     i ? title_of(facing, &kinds_of_figure[i]) : "Base");
        canvas_right(next_cell(line, &x), FIGURE_WIDTH - 1, 0, STYLE_HEADING, i ? "→ new" : "New");
    }
}
