#include "ui/compare/comparing.h"

#include <stdlib.h>

#include "compare/story.h"
#include "ui/carry.h"
#include "ui/chrome.h"
#include "ui/compare/panes.h"

const struct side_panes comparison_panes = { &change_bars_pane, &two_sources_pane, &changes_pane };

/* The runs that were named together with this one, as a side of `hotline diff`. */
static struct run_range range_around(const struct workspace *workspace, size_t run)
{
    const struct options *options = workspace->options;
    size_t base_count = workspace->base_count;
    size_t named = options->merge || options->demo ? SIDE_COUNT : options->inputs.count;
    if (base_count == 0 || run >= named)
        return (struct run_range){ run, 1 };
    return run < base_count ? (struct run_range){ 0, base_count }
                            : (struct run_range){ base_count, named - base_count };
}

static void comparing_free(struct comparing *comparing)
{
    string_list_free(&comparing->caveats);
    comparison_free(comparing->comparison);
    pairing_free(comparing->pairing);
    free(comparing);
}

static bool is_paired_already(const struct app *app, const struct run_range ranges[SIDE_COUNT])
{
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct run_set *set = &app->comparing->pairing->sides[side];
        for (size_t i = 0; i < ranges[side].count; i++)
            if (run_set_size(set) != ranges[side].count ||
                run_set_member(set, i) != app->workspace->runs.items[ranges[side].first + i])
                return false;
    }
    return true;
}

static bool chooses_no_thread(struct scope scope, const struct profile *profile)
{
    return scope.threads && !memchr(scope.threads, true, profile->threads.count);
}

/* Threads may be named by number, which differs in every run; a pattern still finds them. */
static void fall_back_on_pattern(const struct app *app, const struct run *run, struct scope *scope)
{
    struct scope asked;
    struct error unused;
    if (!chooses_no_thread(*scope, run->profile) || !app->workspace->options->thread ||
        !choose_scope(app->workspace->options, run, &asked, &unused))
        return;
    scope_free(scope);
    scope->threads = asked.threads;
}

static struct comparison *compare_as_chosen(const struct app *app, const struct pairing *pairing,
                                            struct error *err)
{
    struct scope scopes[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct run_set *set = &pairing->sides[side];
        scopes[side] =
            counterpart_scope(app->analysis->profile, app->analysis->scope, set->profile);
        if (scopes[side].metric == NO_ID)
            scopes[side].metric = set->profile->recording.default_metric;
        fall_back_on_pattern(app, set->run, &scopes[side]);
    }
    agree_on_metric(pairing, scopes);
    struct comparison *comparison = comparison_new(pairing, scopes, err);
    scope_free(&scopes[SIDE_BASE]);
    scope_free(&scopes[SIDE_NEW]);
    return comparison;
}

/* The app's analysis must be of the profile that the selection's ids are in. For repeats that is
 * their mean. */
static void replace_analysis(struct app *app, const struct run *run, struct scope scope)
{
    const struct analysis *old = app->analysis;
    if (old->run == run && old->scope.metric == scope.metric)
        return;
    if (old->run != run && !app->selection.is_base)
        app_select(app, carry_selection(app->selection, old->profile, run->profile));
    app_replace_analysis(app, run, scope);
}

static bool compare(struct app *app, struct error *err)
{
    struct comparing *old = app->comparing, *fresh = xcalloc(1, sizeof *fresh);
    fresh->ranges[SIDE_BASE] = range_around(app->workspace, app->base_run);
    fresh->ranges[SIDE_NEW] = range_around(app->workspace, app->run);
    bool keeps_pairing = old && is_paired_already(app, fresh->ranges);
    struct pairing *pairing =
        keeps_pairing ? old->pairing : pair_runs(app->workspace, fresh->ranges, err);
    fresh->pairing = keeps_pairing ? NULL : pairing;
    fresh->comparison = pairing ? compare_as_chosen(app, pairing, err) : NULL;
    if (!fresh->comparison) {
        comparing_free(fresh);
        return false;
    }
    const struct analysis *now = fresh->comparison->analyses[SIDE_NEW];
    replace_analysis(app, now->run, now->scope);
    fresh->pairing = pairing;
    fresh->caveats = list_comparison_caveats(fresh->comparison);
    app->comparing = fresh;
    app->analysis_generation++;
    if (keeps_pairing)
        old->pairing = NULL;
    else
        app_select(app, app->selection); /* the source pane's own place may be in another base */
    if (old)
        comparing_free(old);
    return true;
}

/* A comparison is entered from the first run of the new side. */
static void show_first_of_side(struct app *app, size_t run)
{
    size_t first = range_around(app->workspace, run).first;
    if (first != app->run)
        app_show_run(app, first);
}

bool comparing_start(struct app *app, struct error *err)
{
    show_first_of_side(app, app->run);
    app->history.count = 0;
    return compare(app, err);
}

void comparing_stop(struct app *app)
{
    if (!app->comparing)
        return;
    const struct run *run = app->workspace->runs.items[app->run];
    const struct profile *shown = app->analysis->profile;
    if (app->selection.is_base)
        app_select(app, NO_SELECTION);
    if (app->analysis->run != run) {
        struct scope scope = carry_scope(app->analysis->scope, shown, run->profile);
        replace_analysis(app, run, scope);
        scope_free(&scope);
    }
    comparing_free(app->comparing);
    app->comparing = NULL;
    app->analysis_generation++;
    app->history.count = 0;
}

void comparing_update(struct app *app)
{
    struct error err;
    if (compare(app, &err))
        return;
    comparing_stop(app);
    app_warn(app, "%s", err.message);
}

/* The selection on the other side, so that it stays on the same code. */
static struct selection selection_across(const struct app *app)
{
    const struct pairing *pairing = app->comparing->pairing;
    enum side side = selected_side(app);
    struct place place = nearest_place_across(pairing, side, app->selection.place);
    uint32_t row = comparing_selected_row(app, ROW_FUNCTION);
    function_id function = paired_id(pairing, ROW_FUNCTION, row, other_side(side));
    return (struct selection){ function, place, side == SIDE_NEW };
}

static void show_one_run(struct app *app)
{
    if (app->selection.is_base)
        app_select(app, selection_across(app));
    comparing_stop(app);
    app_show_run(app, app->run);
}

static void start_comparing(struct app *app)
{
    const struct workspace *workspace = app->workspace;
    struct run_range base = range_around(workspace, app->base_run);
    struct error err;
    if (workspace->runs.count == 1) {
        app_say(app, "There is nothing to compare with: open two profiles, as in hotline OLD NEW");
        return;
    }
    if (range_around(workspace, app->run).first == base.first)
        show_first_of_side(app, (base.first + base.count) % workspace->runs.count);
    if (comparing_start(app, &err))
        app_changed(app, REFRESH_RERANKED);
    else
        app_warn(app, "%s", err.message);
}

static void swap_sides(struct app *app)
{
    struct selection selection = app->selection;
    size_t base = app->comparing->ranges[SIDE_BASE].first;
    app->base_run = app->run;
    app_show_run(app, base);
    selection.is_base = !selection.is_base;
    if (app->comparing)
        app_select(app, selection);
}

void comparing_act(struct app *app, enum action action)
{
    if (app->comparing) {
        (action == ACTION_COMPARE ? show_one_run : swap_sides)(app);
    } else if (action == ACTION_COMPARE) {
        start_comparing(app);
    } else if (action == ACTION_SWAP) {
        app_say(app, "There are no sides to swap: %s compares", app_key(app, ACTION_COMPARE).text);
    } else {
        app->base_run = app->run;
        app_say(app, "%s is the base: %s compares another profile with it",
                run_label(app->workspace, app->run), app_key(app, ACTION_COMPARE).text);
    }
}

void comparing_choose_run(struct app *app, size_t run)
{
    size_t first = range_around(app->workspace, run).first;
    if (first == app->comparing->ranges[SIDE_BASE].first)
        swap_sides(app);
    else if (first != app->run)
        app_show_run(app, first);
    else
        app_say(app, "Repeats are compared together; %s shows them one by one",
                app_key(app, ACTION_COMPARE).text);
}

bool comparing_has_metric(const struct app *app, const struct metric *metric)
{
    const struct profile *now = app->analysis->profile;
    metric_id id = (metric_id)(metric - now->metrics.items);
    return counterpart_metric(now, id, app->comparing->pairing->sides[SIDE_BASE].profile) != NO_ID;
}

static int draw_name(struct app *app, struct canvas line, int x, int width, enum side side)
{
    struct run_range range = app->comparing->ranges[side];
    char *more = range.count > 1 ? xasprintf(" +%zu", range.count - 1) : xstrdup("");
    x = canvas_printf(line, x, 0, STYLE_QUIET, "%s ", side_name(side));
    /* A label starts with what tells it from the others. */
    x = canvas_fit(line, x, 0, width - width_of(more), STYLE_STRONG,
                   run_label(app->workspace, range.first));
    x = canvas_text(line, x, 0, STYLE_QUIET, more);
    free(more);
    return x;
}

void comparing_draw_names(struct app *app, struct canvas line)
{
    int width = (line.width - width_of("base  → new ")) / 2;
    int x = canvas_text(line, draw_name(app, line, 0, width, SIDE_BASE), 0, STYLE_QUIET, " → ");
    add_button(app, line, 0, draw_name(app, line, x, width, SIDE_NEW), ACTION_SWAP, 0);
}

uint32_t comparing_selected_row(const struct app *app, enum row_kind kind)
{
    const struct pairing *pairing = app->comparing->pairing;
    enum side side = selected_side(app);
    struct place place = app->selection.place;
    uint32_t id = kind == ROW_FUNCTION ? app->selection.function
                  : kind == ROW_FILE
                      ? place.file
                      : profile_find_line(pairing->sides[side].profile, place.file, place.line);
    return paired_row(pairing, kind, side, id);
}

void comparing_select_row(struct app *app, struct row_ref ref)
{
    const struct comparison *comparison = comparison_of(app);
    enum side side = costlier_side(comparison, ref);
    struct place place = landing_place(comparison, ref, side);
    function_id function = ref.kind == ROW_FUNCTION
                               ? paired_id(comparison->pairing, ref.kind, ref.row, side)
                               : place.function;
    app_select(app, (struct selection){ function, place, side == SIDE_BASE });
}

void comparing_edit(struct app *app, enum side side, struct place place)
{
    const struct pairing *pairing = app->comparing->pairing;
    struct place now = side == SIDE_NEW ? place : nearest_place_across(pairing, side, place);
    if (now.file == NO_ID)
        app_edit(app, pairing->sides[side].run, place);
    else
        app_edit(app, pairing->sides[SIDE_NEW].run, now);
}
