/* The sidebar of a comparison: what got worse and better, the leaks, and what to keep in mind. */
#include <stdio.h>
#include <stdlib.h>

#include "compare/measure.h"
#include "tables/diff_tables.h"
#include "tables/listing.h"
#include "tables/short_names.h"
#include "ui/compare/panes.h"
#include "ui/panes/table_pane.h"
#include "ui/widgets/prose.h"

enum { MOST_ITEMS = 20, INDENT = 2 };

struct item {
    struct row_ref ref;
    enum outcome outcome;
    const char *heading;
    char *name, *where, *amounts;
    struct short_text tag;
};

struct changes_pane {
    struct prose prose;
    ARRAY(struct item) items;
};

static void drop_items(struct changes_pane *pane)
{
    for (size_t i = 0; i < pane->items.count; i++) {
        free(pane->items.items[i].name);
        free(pane->items.items[i].where);
        free(pane->items.items[i].amounts);
    }
    pane->items.count = 0;
}

static void release(void *state)
{
    struct changes_pane *pane = state;
    drop_items(pane);
    free(pane->items.items);
    prose_free(&pane->prose);
}

static char *short_name_of(const struct comparison *comparison, struct row_ref ref)
{
    char *name = name_row(comparison, ref);
    struct buffer shown = { 0 };
    buffer_add_text(&shown, name);
    free(name);
    shorten_builtin(&shown);
    return buffer_release(&shown);
}

static void add_changes(struct changes_pane *pane, const struct comparison *comparison,
                        const row_list *rows, enum outcome outcome)
{
    for (size_t i = 0; i < rows->count && i < MOST_ITEMS; i++) {
        struct row_ref ref = rows->items[i];
        struct item item = {
            ref,
            outcome,
            title_of_outcome(comparison, outcome),
            short_name_of(comparison, ref),
            locate_row(comparison, ref),
            describe_change(comparison, ref),
            format_change(change_of(change_in(comparison, ref)),
                          unit_of_rows(comparison, ref.kind)),
        };
        ARRAY_PUSH(pane->items, item);
    }
}

static void add_leaks(struct changes_pane *pane, const struct comparison *comparison)
{
    struct listing leaks =
        list_rows(&diff_leaks_table, comparison, (struct query){ .limit = MOST_ITEMS });
    const struct column *allocated = table_find_column(&diff_leaks_table, comparison, "alloc_mb");
    for (size_t i = 0; i < leaks.rows.count; i++) {
        struct row_ref ref = { ROW_LEAK, leaks.rows.items[i] };
        enum fate fate = paired_fate(comparison->pairing, ROW_LEAK, ref.row);
        double bytes = column_value(allocated, comparison, ref.row).number;
        struct item item = {
            ref,
            fate == FATE_NEW    ? OUTCOME_WORSE
            : fate == FATE_GONE ? OUTCOME_BETTER
                                : OUTCOME_NOISE,
            "Leaks",
            short_name_of(comparison, ref),
            locate_row(comparison, ref),
            xasprintf("allocated %s", format_amount(bytes, UNIT_BYTES).text),
        };
        snprintf(item.tag.text, sizeof item.tag.text, "%s leak", leak_status(comparison, ref.row));
        ARRAY_PUSH(pane->items, item);
    }
    listing_free(&leaks);
}

static void refresh(struct app *app, void *state, enum refresh why)
{
    (void)why;
    const struct comparison *comparison = comparison_of(app);
    drop_items(state);
    add_changes(state, comparison, &comparison->worse, OUTCOME_WORSE);
    add_changes(state, comparison, &comparison->better, OUTCOME_BETTER);
    add_leaks(state, comparison);
}

static void write_outcome(struct prose *prose, const struct comparison *comparison)
{
    static const char *const banners[] = {
        [OUTCOME_NOISE] = "WITHIN NOISE",
        [OUTCOME_BETTER] = "BETTER",
        [OUTCOME_WORSE] = "WORSE",
        [OUTCOME_UNKNOWN] = "SHARES ONLY",
    };
    enum outcome outcome = comparison->total.outcome;
    struct headline headlines[MOST_HEADLINES];
    size_t count = list_headlines(comparison, headlines);
    prose_add(prose, (struct paragraph){ .text = banners[outcome],
                                         .style = is_flagged(outcome) ? style_of_outcome(outcome)
                                                                      : STYLE_STRONG,
                                         .is_banner = true });
    for (size_t i = 0; i < count; i++) {
        char *text =
            xasprintf("%s %s → %s", headlines[i].title, headlines[i].amounts[SIDE_BASE].text,
                      headlines[i].amounts[SIDE_NEW].text);
        prose_add(prose, (struct paragraph){ .text = text,
                                             .tag = headlines[i].change.text,
                                             .style = i == 0 ? STYLE_STRONG : STYLE_TEXT,
                                             .tag_style = style_of_outcome(headlines[i].outcome) });
        free(text);
    }
    char *verdicts = describe_verdicts(comparison);
    prose_say(prose, 0, STYLE_TEXT, verdicts);
    free(verdicts);
    if (comparison->moved_together)
        prose_say(prose, 0, STYLE_MEDIUM, MOVED_TOGETHER);
    if (comparison->worse.count + comparison->better.count == 0)
        prose_say(prose, 0, STYLE_TEXT, NOTHING_STANDS_OUT);
}

static void write_item(struct prose *prose, const struct item *item, bool starts_group)
{
    enum style style = is_flagged(item->outcome) ? style_of_outcome(item->outcome) : STYLE_MEDIUM;
    if (starts_group) {
        prose_gap(prose);
        prose_say(prose, 0, STYLE_HEADING, item->heading);
    }
    prose_add_item(prose,
                   (struct paragraph){
                       .lead = is_flagged(item->outcome) ? mark_of_outcome(item->outcome) : "•",
                       .indent = INDENT,
                       .text = item->name,
                       .tag = item->tag.text,
                       .lead_style = style,
                       .style = STYLE_STRONG,
                       .tag_style = style,
                   });
    prose_say(prose, INDENT, STYLE_TEXT, item->amounts);
    prose_say(prose, INDENT, STYLE_QUIET, item->where);
}

static void write_remark(struct prose *prose, const char *text)
{
    prose_gap(prose);
    prose_add(prose, (struct paragraph){ .lead = "•",
                                         .indent = INDENT,
                                         .text = text,
                                         .lead_style = STYLE_QUIET,
                                         .style = STYLE_QUIET });
}

/* The first of each group, as far as there is room. */
static void draw_first_items(const struct changes_pane *pane, struct canvas line)
{
    int x = 1;
    for (size_t i = 0; i < pane->items.count; i++) {
        const struct item *item = &pane->items.items[i];
        int room = line.width - x - width_of(item->tag.text) - 4;
        if ((i > 0 && item->heading == item[-1].heading) || !is_flagged(item->outcome) || room < 6)
            continue;
        enum style style = style_of_outcome(item->outcome);
        x = canvas_text(line, x, 0, style, mark_of_outcome(item->outcome));
        x = canvas_fit(line, x + 1, 0, smaller(room, line.width / 3), STYLE_STRONG, item->name);
        x = canvas_text(line, x + 1, 0, style, item->tag.text) + 2;
    }
    if (x == 1)
        canvas_fit(line, 1, 0, line.width - 2, STYLE_TEXT, NOTHING_STANDS_OUT);
}

static void draw_folded(const struct app *app, const struct changes_pane *pane,
                        struct drawing *drawing)
{
    const struct comparison *comparison = comparison_of(app);
    struct canvas line = drawing->canvas;
    struct headline headlines[MOST_HEADLINES];
    size_t count = list_headlines(comparison, headlines);
    write_headline(&drawing->title, headlines);
    if (is_flagged(comparison->total.outcome))
        drawing->title_style = style_of_outcome(comparison->total.outcome);
    char *verdicts = describe_verdicts(comparison);
    buffer_add_text(&drawing->remark, verdicts ? verdicts : "");
    free(verdicts);

    if (comparison->moved_together || comparison->of_shares) {
        canvas_fit(line, 1, 0, line.width - 2, STYLE_MEDIUM,
                   comparison->of_shares ? "The units differ, so these are shares of each run."
                                         : MOVED_TOGETHER);
        return;
    }
    if (count > 1) {
        char *peak = xasprintf("peak %s → %s", headlines[1].amounts[SIDE_BASE].text,
                               headlines[1].amounts[SIDE_NEW].text);
        line.width = larger(
            canvas_right(line, line.width - 1, 0, style_of_outcome(headlines[1].outcome), peak), 0);
        free(peak);
    }
    draw_first_items(pane, line);
}

static void draw(struct app *app, void *state, struct drawing *drawing)
{
    struct changes_pane *pane = state;
    const struct comparison *comparison = comparison_of(app);
    struct prose *prose = &pane->prose;
    prose_begin(prose, drawing->canvas.width);
    if (drawing->is_folded) {
        draw_folded(app, pane, drawing);
        return;
    }
    buffer_add_text(&drawing->title, "What changed");
    write_outcome(prose, comparison);
    for (size_t i = 0; i < pane->items.count; i++) {
        const struct item *item = &pane->items.items[i];
        write_item(prose, item, i == 0 || item->heading != item[-1].heading);
    }
    for (size_t i = 0; i < app->comparing->caveats.count; i++)
        write_remark(prose, app->comparing->caveats.items[i]);
    char *rule = describe_noise(&comparison->noise, comparison->unit);
    write_remark(prose, rule);
    free(rule);
    prose_draw(prose, drawing->canvas, drawing->focused);
}

static void show_evidence(struct app *app, struct row_ref ref)
{
    app_remember(app);
    pattern_clear(&app->filter);
    if (ref.kind == ROW_OPERATION || ref.kind == ROW_COUNTER) {
        size_t table =
            ref.kind == ROW_COUNTER ? counter_of_row(app->comparing->pairing, ref.row)->group : 0;
        app_show_view(app, ref.kind == ROW_COUNTER ? ACTION_COUNTERS : ACTION_OPERATIONS);
        table_pane_seek(app, table, ref.row);
        return;
    }
    comparing_select_row(app, ref);
    app_show_view(app, ref.kind == ROW_FUNCTION ? ACTION_FUNCTIONS : ACTION_LINES);
    app_pane(app, SLOT_VIEW);
    comparing_select_row(app, ref); /* even if the table has no row for it */
    if (app->selection.place.file != NO_ID && app_pane(app, SLOT_SOURCE).type)
        app->focus = SLOT_SOURCE;
}

static bool act(struct app *app, void *state, enum action action)
{
    struct changes_pane *pane = state;
    if ((size_t)pane->prose.chosen >= pane->items.count ||
        (action != ACTION_ENTER && action != ACTION_EDIT))
        return prose_act(&pane->prose, action);
    struct row_ref ref = pane->items.items[pane->prose.chosen].ref;
    enum side side = costlier_side(comparison_of(app), ref);
    if (action == ACTION_ENTER)
        show_evidence(app, ref);
    else
        comparing_edit(app, side, landing_place(comparison_of(app), ref, side));
    return true;
}

static void click(struct app *app, void *state, int x, int y)
{
    (void)x;
    if (prose_click(&((struct changes_pane *)state)->prose, y))
        act(app, state, ACTION_ENTER);
}

static const struct hint hints[] = {
    { ACTION_ENTER, "evidence" }, { ACTION_EDIT, "edit" }, { ACTION_BACK, "back" }, { 0 }
};

const struct pane_type changes_pane = {
    .state_size = sizeof(struct changes_pane),
    .refresh = refresh,
    .release = release,
    .draw = draw,
    .act = act,
    .click = click,
    .hints = hints,
};
