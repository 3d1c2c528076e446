/* The share of each bucket; or, for operations and counters, of the top entries. */
#include <math.h>
#include <stdlib.h>

#include "report/summary.h"
#include "tables/listing.h"
#include "tables/run_tables.h"
#include "ui/panes/panes.h"
#include "ui/widgets/bar.h"
#include "ui/widgets/cursor.h"

enum { TOP_ENTRIES = 5, WIDEST_LABEL = 26, PERCENT_WIDTH = 7, AMOUNT_WIDTH = 9 };

struct bars_pane {
    share_list shares;
    double whole;
    enum unit unit;
    struct cursor cursor;
};

static void list_top_entries(struct bars_pane *pane, const struct analysis *analysis)
{
    const struct table *table =
        analysis->profile->counters.count ? counter_tables : &operations_table;
    const struct column *name = table_find_column(table, analysis, "name");
    struct listing listing = list_rows(table, analysis, (struct query){ .limit = TOP_ENTRIES });
    double rest = pane->whole;
    for (size_t i = 0; i < listing.rows.count; i++) {
        uint32_t row = listing.rows.items[i];
        double amount = column_value(table->columns, analysis, row).number;
        ARRAY_PUSH(pane->shares,
                   (struct share){ column_value(name, analysis, row).text, NO_BUCKET, amount });
        rest -= amount;
    }
    if (percent_of(rest, pane->whole) >= VISIBLE_PERCENT)
        ARRAY_PUSH(pane->shares,
                   (struct share){ "All others", NO_BUCKET, rest, .is_remainder = true });
    listing_free(&listing);
}

static void refresh(struct app *app, void *state, enum refresh why)
{
    (void)why;
    struct bars_pane *pane = state;
    const struct breakdown *breakdown = &app->analysis->breakdown;
    free(pane->shares.items);
    pane->shares = list_shares(app->analysis);
    pane->whole = breakdown->whole;
    pane->unit = breakdown_metric(app->analysis)->unit;
    if (breakdown->scheme == SCHEME_NONE)
        list_top_entries(pane, app->analysis);
    cursor_set_count(&pane->cursor, pane->shares.count);
}

static void release(void *state)
{
    free(((struct bars_pane *)state)->shares.items);
}

static void list_families(const struct breakdown *breakdown, enum bucket bucket, int width,
                          struct buffer *out)
{
    for (size_t i = 0; i < breakdown->families.count; i++) {
        const struct family_cost *family = &breakdown->families.items[i];
        double percent = percent_of(family->amount, breakdown->whole);
        size_t length = out->length;
        if (family->bucket != bucket || percent < VISIBLE_PERCENT)
            continue;
        if (family->amount >= breakdown->buckets[bucket] * 0.999 &&
            strcasestr(buckets[bucket].title, family->family))
            return; /* it would only repeat the label */
        buffer_printf(out, "%s%s %s", length ? " · " : "", family->family,
                      format_in_words(percent, UNIT_PERCENT).text);
        if (width_of(buffer_text(out)) > width) {
            buffer_truncate(out, length);
            return;
        }
    }
}

/* The families take the room that the bar leaves. */
static void draw_share(const struct app *app, const struct bars_pane *pane,
                       const struct share *share, struct canvas line, int label_width)
{
    double percent = percent_of(share->amount, pane->whole);
    enum style text = share->is_remainder ? STYLE_QUIET : STYLE_TEXT;
    enum style colour = share->bucket != NO_BUCKET || share->is_remainder
                            ? style_of_bucket(share->bucket)
                            : STYLE_DEFINITION;
    int x = 1 + label_width + PERCENT_WIDTH;
    canvas_fit(line, 1, 0, label_width, share->bucket == NO_BUCKET ? text : colour, share->title);
    canvas_right(line, x, 0, share->is_remainder ? STYLE_QUIET : STYLE_STRONG,
                 format_amount(percent, UNIT_PERCENT).text);
    x += AMOUNT_WIDTH;
    canvas_right(line, x, 0, text, format_amount(share->amount, pane->unit).text);
    x += 2;
    int bar_width = line.width - x - 1;
    draw_bar(line, x, 0, bar_width, percent / 100, colour);

    struct buffer families = { 0 };
    x += (int)(bar_width * fmin(fmax(percent, 0), 100) / 100) + 2;
    list_families(&app->analysis->breakdown, share->bucket, line.width - x - 1, &families);
    canvas_right(line, line.width - 1, 0, STYLE_QUIET, buffer_text(&families));
    buffer_free(&families);
}

static void draw_folded(const struct app *app, const struct bars_pane *pane, struct canvas line)
{
    const struct breakdown *breakdown = &app->analysis->breakdown;
    if (breakdown->scheme != SCHEME_NONE)
        draw_labelled_bar(line, 1, 0, line.width - 2, breakdown->buckets, breakdown->whole);
    else if (pane->shares.count)
        draw_share(app, pane, pane->shares.items, line,
                   smaller(width_of(pane->shares.items[0].title), WIDEST_LABEL));
}

static void draw(struct app *app, void *state, struct drawing *drawing)
{
    struct bars_pane *pane = state;
    struct canvas canvas = drawing->canvas;
    buffer_add_text(&drawing->title, shares_title(app->analysis));
    if (drawing->focused && pane->shares.count)
        list_families(&app->analysis->breakdown, pane->shares.items[pane->cursor.at].bucket,
                      canvas.width - 28, &drawing->remark);
    if (drawing->remark.length == 0)
        buffer_printf(&drawing->remark, "100%% = %s",
                      format_in_words(pane->whole, pane->unit).text);
    if (pane->shares.count == 0)
        canvas_text(canvas, 1, 0, STYLE_QUIET, "Nothing was measured here.");
    else if (drawing->is_folded)
        draw_folded(app, pane, canvas);
    if (drawing->is_folded)
        return;

    int label_width = 0;
    for (size_t i = 0; i < pane->shares.count; i++)
        label_width =
            smaller(larger(label_width, width_of(pane->shares.items[i].title)), WIDEST_LABEL);
    cursor_fit(&pane->cursor, canvas.height);
    for (size_t i = pane->cursor.top; i < pane->shares.count; i++) {
        struct canvas line = canvas_part(canvas, 0, (int)(i - pane->cursor.top), canvas.width, 1);
        const struct share *share = &pane->shares.items[i];
        draw_share(app, pane, share, line, label_width);
        if (drawing->focused
                ? i == pane->cursor.at
                : share->bucket != NO_BUCKET && share->bucket == app->analysis->scope.bucket)
            canvas_mark_cursor(line, 0, drawing->focused);
    }
}

void show_rows_of_bucket(struct app *app, enum bucket bucket)
{
    struct scope scope = app->analysis->scope;
    app_remember(app);
    scope.bucket = bucket;
    app_set_scope(app, scope);
    const struct tally *tally = app->analysis->tally;
    bool lines_tell = app->view->action == ACTION_LINES &&
                      tally->on_no_line < app->analysis->breakdown.buckets[bucket] / 2;
    if (!lines_tell && app->view->action != ACTION_FILES)
        app_show_view(app, ACTION_FUNCTIONS);
    app->focus = SLOT_VIEW;
    app_changed(app, REFRESH_RERANKED);
}

static bool act(struct app *app, void *state, enum action action)
{
    struct bars_pane *pane = state;
    if (action != ACTION_ENTER)
        return cursor_act(&pane->cursor, action);
    if (pane->shares.count && pane->shares.items[pane->cursor.at].bucket != NO_BUCKET)
        show_rows_of_bucket(app, pane->shares.items[pane->cursor.at].bucket);
    else
        app->focus = SLOT_VIEW;
    return true;
}

static void click(struct app *app, void *state, int x, int y)
{
    (void)x;
    struct bars_pane *pane = state;
    if (app->areas[SLOT_BARS].height > 1 && cursor_click(&pane->cursor, y))
        act(app, state, ACTION_ENTER);
}

static int height(struct app *app, void *state, int room)
{
    (void)app, (void)room;
    return (int)((struct bars_pane *)state)->shares.count;
}

static const struct hint hints[] = { { ACTION_ENTER, "its rows" }, { ACTION_BACK, "back" }, { 0 } };

const struct pane_type bars_pane = {
    .state_size = sizeof(struct bars_pane),
    .refresh = refresh,
    .release = release,
    .draw = draw,
    .act = act,
    .click = click,
    .height = height,
    .hints = hints,
};
