/* The headline, and both runs' buckets next to each other on one scale. */
#include <math.h>
#include <stdlib.h>

#include "tables/diff_tables.h"
#include "ui/compare/panes.h"
#include "ui/panes/panes.h"
#include "ui/widgets/bar.h"
#include "ui/widgets/cursor.h"

enum {
    LABEL_WIDTH = 14,
    AMOUNT_WIDTH = 9,
    CHANGE_WIDTH = 12,
    SHARE_WIDTH = 5,
    SHARES_FROM_WIDTH = 30
};

enum { FIRST_BUCKET_ROW = 2 }; /* under the headline and the headings */

#define VISIBLE_PART 0.0005

struct change_bars {
    ARRAY(enum bucket) buckets;
    struct cursor cursor;
};

enum style style_of_outcome(enum outcome outcome)
{
    return style_of_tone(tone_of_outcome(outcome));
}

const char *mark_of_outcome(enum outcome outcome)
{
    return outcome == OUTCOME_WORSE ? "▲" : outcome == OUTCOME_BETTER ? "▼" : " ";
}

void write_headline(struct buffer *out, const struct headline *headline)
{
    buffer_printf(out, "%s %s → %s", headline->title, headline->amounts[SIDE_BASE].text,
                  headline->amounts[SIDE_NEW].text);
    if (headline->outcome != OUTCOME_UNKNOWN)
        buffer_printf(out, "  %s %s", headline->change.text, outcome_name(headline->outcome));
}

static void refresh(struct app *app, void *state, enum refresh why)
{
    (void)why;
    struct change_bars *pane = state;
    pane->buckets.count = 0;
    for (enum bucket bucket = 0; bucket < BUCKET_COUNT; bucket++)
        if (fmax(bucket_bar_length(comparison_of(app), bucket, SIDE_BASE),
                 bucket_bar_length(comparison_of(app), bucket, SIDE_NEW)) >= VISIBLE_PART)
            ARRAY_PUSH(pane->buckets, bucket);
    cursor_set_count(&pane->cursor, pane->buckets.count);
}

static void release(void *state)
{
    free(((struct change_bars *)state)->buckets.items);
}

static int draw_headline(struct canvas line, int x, const struct headline *headline)
{
    x = canvas_printf(line, x, 0, STYLE_TEXT, "%s ", headline->title);
    x = canvas_printf(line, x, 0, STYLE_STRONG, "%s → %s", headline->amounts[SIDE_BASE].text,
                      headline->amounts[SIDE_NEW].text);
    if (headline->outcome == OUTCOME_UNKNOWN)
        return x;
    int end = canvas_printf(line, x + 1, 0, style_of_outcome(headline->outcome), " %s %s ",
                            headline->change.text, outcome_name(headline->outcome));
    if (is_flagged(headline->outcome))
        canvas_overlay(line, x + 1, 0, end - x - 1, STYLE_FILLED);
    return end;
}

/* A headline that does not fit is left to the sidebar. */
static void draw_headlines(const struct comparison *comparison, struct canvas line)
{
    struct headline headlines[MOST_HEADLINES];
    int x = 1;
    for (size_t i = 0, count = list_headlines(comparison, headlines); i < count; i++) {
        struct buffer text = { 0 };
        write_headline(&text, &headlines[i]);
        if (i == 0 || x + width_of(buffer_text(&text)) <= line.width)
            x = draw_headline(line, x, &headlines[i]) + 2;
        buffer_free(&text);
    }
}

static struct canvas half_of(struct canvas line, enum side side)
{
    int width = (line.width - 1 - LABEL_WIDTH - CHANGE_WIDTH) / 2;
    return canvas_part(line, 1 + LABEL_WIDTH + (side == SIDE_NEW ? width : 0), 0, width, 1);
}

static void draw_half(const struct comparison *comparison, enum bucket bucket, enum side side,
                      struct canvas half)
{
    const struct analysis *analysis = comparison->analyses[side];
    double amount = analysis->breakdown.buckets[bucket];
    int x = AMOUNT_WIDTH;
    canvas_right(half, x, 0, amount > 0 ? STYLE_TEXT : STYLE_QUIET,
                 format_amount(amount, breakdown_metric(analysis)->unit).text);
    if (half.width >= SHARES_FROM_WIDTH)
        x = canvas_printf(half, x, 0, STYLE_QUIET, "%*.0f%%", SHARE_WIDTH - 1,
                          percent_of(amount, analysis->breakdown.whole));
    draw_bar(half, x + 1, 0, half.width - x - 1, bucket_bar_length(comparison, bucket, side),
             style_of_bucket(bucket));
}

static void draw_bucket(const struct comparison *comparison, enum bucket bucket, struct canvas line)
{
    canvas_fit(line, 1, 0, LABEL_WIDTH, style_of_bucket(bucket), buckets[bucket].title);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        draw_half(comparison, bucket, side, half_of(line, side));
    struct change change = compare_buckets(comparison, bucket);
    enum unit unit = breakdown_metric(comparison->analyses[SIDE_NEW])->unit;
    enum style style = style_of_outcome(change.outcome);
    canvas_right(line, line.width - 3, 0, style, format_change(change_of(change), unit).text);
    canvas_text(line, line.width - 2, 0, style, mark_of_outcome(change.outcome));
}

static void draw_headings(struct canvas line)
{
    canvas_right(half_of(line, SIDE_BASE), AMOUNT_WIDTH, 0, STYLE_HEADING, "Base");
    canvas_right(half_of(line, SIDE_NEW), AMOUNT_WIDTH, 0, STYLE_HEADING, "New");
    canvas_right(line, line.width - 3, 0, STYLE_HEADING, "Change");
}

/* The bars share the line in proportion, so a faster run has the shorter one. */
static void draw_folded(const struct comparison *comparison, struct canvas line)
{
    double lengths[SIDE_COUNT] = { 0 };
    for (enum side side = 0; side < SIDE_COUNT; side++)
        for (enum bucket bucket = 0; bucket < BUCKET_COUNT; bucket++)
            lengths[side] += fmax(bucket_bar_length(comparison, bucket, side), 0);
    int x = 1, room = line.width - 2 - width_of("base   new ");
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct breakdown *breakdown = &comparison->analyses[side]->breakdown;
        int width =
            (int)(room * percent_of(lengths[side], lengths[SIDE_BASE] + lengths[SIDE_NEW]) / 100);
        x = canvas_printf(line, x, 0, STYLE_QUIET, "%s ", side_name(side));
        draw_labelled_bar(line, x, 0, width, breakdown->buckets, breakdown->listed);
        x += width + 2;
    }
}

static void draw(struct app *app, void *state, struct drawing *drawing)
{
    struct change_bars *pane = state;
    const struct comparison *comparison = comparison_of(app);
    struct canvas canvas = drawing->canvas;
    char *verdicts = describe_verdicts(comparison);
    buffer_add_text(&drawing->remark, verdicts ? verdicts : "");
    drawing->remark_style = STYLE_STRONG;
    free(verdicts);
    if (drawing->is_folded && pane->buckets.count) {
        struct headline headlines[MOST_HEADLINES];
        list_headlines(comparison, headlines);
        write_headline(&drawing->title, headlines);
        draw_folded(comparison, canvas);
        return;
    }
    buffer_add_text(&drawing->title,
                    has_repeats(&comparison->noise) ? "Base and new, as means" : "Base and new");
    draw_headlines(comparison, canvas);
    if (pane->buckets.count)
        draw_headings(canvas_part(canvas, 0, 1, canvas.width, 1));
    int y = FIRST_BUCKET_ROW;
    cursor_fit(&pane->cursor, canvas.height - y);
    for (size_t i = pane->cursor.top; i < pane->buckets.count; i++) {
        struct canvas line = canvas_part(canvas, 0, y++, canvas.width, 1);
        draw_bucket(comparison, pane->buckets.items[i], line);
        if (drawing->focused ? i == pane->cursor.at
                             : pane->buckets.items[i] == app->analysis->scope.bucket)
            canvas_mark_cursor(line, 0, drawing->focused);
    }
}

static bool act(struct app *app, void *state, enum action action)
{
    struct change_bars *pane = state;
    if (action != ACTION_ENTER)
        return cursor_act(&pane->cursor, action);
    if (pane->buckets.count)
        show_rows_of_bucket(app, pane->buckets.items[pane->cursor.at]);
    else
        app->focus = SLOT_VIEW;
    return true;
}

static void click(struct app *app, void *state, int x, int y)
{
    (void)x;
    struct change_bars *pane = state;
    if (app->areas[SLOT_BARS].height > 1 && cursor_click(&pane->cursor, y - FIRST_BUCKET_ROW))
        act(app, state, ACTION_ENTER);
}

static int height(struct app *app, void *state, int room)
{
    (void)app, (void)room;
    int count = (int)((struct change_bars *)state)->buckets.count;
    return count ? FIRST_BUCKET_ROW + count : 1;
}

static const struct hint hints[] = { { ACTION_ENTER, "its rows" }, { ACTION_BACK, "back" }, { 0 } };

const struct pane_type change_bars_pane = {
    .state_size = sizeof(struct change_bars),
    .refresh = refresh,
    .release = release,
    .draw = draw,
    .act = act,
    .click = click,
    .height = height,
    .hints = hints,
};
