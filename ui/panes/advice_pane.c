/* The verdict, the ranked advice and the caveats. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "ui/panes/panes.h"
#include "ui/panes/table_pane.h"
#include "ui/widgets/prose.h"

static void release(void *state)
{
    prose_free(state);
}

static enum style verdict_style(const struct verdict *verdict)
{
    return verdict->bucket == NO_BUCKET ? STYLE_STRONG : style_of_bucket(verdict->bucket);
}

static void write_verdict(struct prose *prose, const struct verdict *verdict)
{
    char *confidence = xasprintf("%s confidence", confidence_name(verdict->confidence));
    bool is_in_doubt = verdict->id && verdict->confidence != CONFIDENCE_HIGH;
    prose_add(prose, (struct paragraph){ .text = verdict->title,
                                         .style = verdict_style(verdict),
                                         .is_banner = true });
    prose_say(prose, 0, STYLE_STRONG, verdict->figure);
    prose_say(prose, 0, STYLE_TEXT, verdict->meaning);
    prose_say(prose, 0, verdict->confidence == CONFIDENCE_LOW ? STYLE_MEDIUM : STYLE_QUIET,
              is_in_doubt ? confidence : NULL);
    free(confidence);
}

static void write_advice(struct prose *prose, const struct advice *advice, size_t rank, int indent,
                         bool is_open)
{
    static const enum style styles[] = { STYLE_QUIET, STYLE_MEDIUM, STYLE_BETTER };
    struct short_text lead;
    snprintf(lead.text, sizeof lead.text, "%zu", rank);
    if (is_open || rank == 1 || !ARRAY_LAST(prose->lines).is_title)
        prose_gap(prose);
    prose_add_item(prose, (struct paragraph){
                              .lead = lead.text,
                              .indent = indent,
                              .text = advice->action,
                              .tag = confidence_name(advice->confidence),
                              .lead_style = STYLE_KEY,
                              .style = STYLE_STRONG,
                              .tag_style = styles[advice->confidence],
                          });
    prose_say(prose, indent, STYLE_TEXT, is_open ? advice->why : NULL);
}

static int sureness(const struct advice *advice)
{
    return 2 * (int)advice->confidence + (strcmp(advice->id, "fix-hotspot") == 0);
}

/* With room for one item, something that the user can go and change beats a rule of thumb. */
static const struct advice *surest_advice(const struct findings *findings)
{
    const struct advice *surest = findings->advice.items;
    for (const struct advice *advice = surest;
         advice < findings->advice.items + findings->advice.count; advice++)
        if (!isnan(advice->impact) && sureness(advice) > sureness(surest))
            surest = advice;
    return surest;
}

static void draw_folded(const struct app *app, struct drawing *drawing)
{
    const struct findings *findings = app->findings;
    const struct verdict *verdict = &findings->verdict;
    struct canvas line = drawing->canvas;
    buffer_printf(&drawing->title, "%s  %s", verdict->title,
                  verdict->figure ? verdict->figure : "");
    if (verdict->id && verdict->confidence == CONFIDENCE_LOW)
        buffer_add_text(&drawing->remark, "low confidence · ");
    buffer_printf(&drawing->remark, "%s: advice", app_key(app, ACTION_ADVICE).text);
    if (findings->advice.count == 0) {
        canvas_fit(line, 1, 0, line.width - 2, STYLE_TEXT, verdict->meaning);
        return;
    }
    const struct advice *advice = surest_advice(findings);
    int x = canvas_fit(line, 1, 0, line.width - 2, STYLE_STRONG, advice->action) + 2;
    canvas_fit(line, x, 0, line.width - x - 1, STYLE_QUIET, advice->why);
}

/* Every item has its title in sight. The reasons show for the first `open_count`, and for the one
 * that matters most now. */
static void write_findings(struct prose *prose, const struct findings *findings,
                           const struct drawing *drawing, size_t open_count)
{
    prose_begin(prose, drawing->canvas.width);
    write_verdict(prose, &findings->verdict);
    for (size_t i = 0; i < findings->advice.count; i++) {
        const struct advice *advice = &findings->advice.items[i];
        bool matters_most =
            drawing->focused ? (int)i == prose->chosen : advice == surest_advice(findings);
        write_advice(prose, advice, i + 1, findings->advice.count > 9 ? 3 : 2,
                     i < open_count || matters_most);
    }
}

static void draw(struct app *app, void *state, struct drawing *drawing)
{
    struct prose *prose = state;
    const struct findings *findings = app->findings;
    if (drawing->is_folded) {
        prose_begin(prose, 0);
        draw_folded(app, drawing);
        return;
    }
    buffer_add_text(&drawing->title, "Advice");
    if (findings->advice.count)
        buffer_add_text(&drawing->remark, "how sure");
    size_t open_count = findings->advice.count;
    do
        write_findings(prose, findings, drawing, open_count);
    while ((int)prose->lines.count > drawing->canvas.height && open_count-- > 0);
    for (size_t i = 0; i < app->caveats.count; i++) {
        prose_gap(prose);
        prose_add(prose, (struct paragraph){ .lead = "•",
                                             .indent = 2,
                                             .text = app->caveats.items[i],
                                             .lead_style = STYLE_QUIET,
                                             .style = STYLE_QUIET });
    }
    prose_draw(prose, drawing->canvas, drawing->focused);
}

/* Nothing may hide the evidence. */
static void widen_view(struct app *app)
{
    struct scope scope = app->analysis->scope;
    app_remember(app);
    pattern_clear(&app->filter);
    if (scope.bucket != NO_BUCKET) {
        scope.bucket = NO_BUCKET;
        app_set_scope(app, scope);
    }
}

static void show_place(struct app *app, struct place place)
{
    struct selection selection = { place.function, place };
    bool is_listed_line =
        profile_find_line(app->analysis->profile, place.file, place.line) != NO_ID;
    widen_view(app);
    app_select(app, selection);
    app_show_view(app, is_listed_line ? ACTION_LINES : ACTION_FUNCTIONS);
    app_pane(app, SLOT_VIEW);
    if (place.file == NO_ID)
        return;
    app_select(app, selection); /* even if the table has no row for it */
    app->focus = app_pane(app, SLOT_SOURCE).type ? SLOT_SOURCE : SLOT_VIEW;
}

static void show_row(struct app *app, enum action view, size_t table, uint32_t row)
{
    widen_view(app);
    if (app_show_view(app, view))
        table_pane_seek(app, table, row);
}

static void show_evidence(struct app *app, const struct advice *advice)
{
    switch (advice->evidence) {
    case EVIDENCE_PLACE:
        show_place(app, advice->place);
        break;
    case EVIDENCE_BUCKET:
        show_rows_of_bucket(app, advice->bucket);
        break;
    case EVIDENCE_OPERATION:
        show_row(app, ACTION_OPERATIONS, 0, advice->row);
        break;
    case EVIDENCE_COUNTER:
        show_row(app, ACTION_COUNTERS, app->analysis->profile->counters.items[advice->row].group,
                 advice->row);
        break;
    case EVIDENCE_NONE:
        app_say(app, "That is about the run as a whole");
        break;
    }
}

static bool act(struct app *app, void *state, enum action action)
{
    struct prose *prose = state;
    const struct advice *advice = (size_t)prose->chosen < app->findings->advice.count
                                      ? &app->findings->advice.items[prose->chosen]
                                      : NULL;
    if (advice && action == ACTION_ENTER)
        show_evidence(app, advice);
    else if (advice && action == ACTION_EDIT && advice->place.file != NO_ID)
        app_edit(app, app->analysis->run, advice->place);
    else
        return prose_act(prose, action);
    return true;
}

static void click(struct app *app, void *state, int x, int y)
{
    (void)x;
    if (prose_click(state, y))
        act(app, state, ACTION_ENTER);
}

static const struct hint hints[] = {
    { ACTION_ENTER, "evidence" }, { ACTION_EDIT, "edit" }, { ACTION_BACK, "back" }, { 0 }
};

const struct pane_type advice_pane = {
    .state_size = sizeof(struct prose),
    .release = release,
    .draw = draw,
    .act = act,
    .click = click,
    .hints = hints,
};
