#include "ui/app.h"

#include <stdlib.h>

#include "ui/carry.h"
#include "ui/compare/comparing.h"
#include "ui/panes/panes.h"

#define VIEW(name) extern const struct view name##_view;
#include "ui/view_list.h"
#undef VIEW

const struct view *const views[] = {
#define VIEW(name) &name##_view,
#include "ui/view_list.h"
#undef VIEW
    NULL,
};

static const struct side_panes single_run_panes = { &bars_pane, &source_pane, &advice_pane };

enum { LONGEST_HISTORY = 100 };

bool app_init(struct app *app, const struct options *options, struct error *err)
{
    /* A new pane has counted nothing, so it catches up with both. */
    *app = (struct app){
        .focus = SLOT_VIEW, .selection = NO_SELECTION, .selection_moves = 1, .generation = 1
    };
    return keymap_load(&app->keys, options, err) && themes_load(&app->themes, options->theme, err);
}

static void drop_findings(struct app *app)
{
    if (app->findings)
        findings_free(app->findings);
    app->findings = NULL;
    string_list_free(&app->caveats);
}

void app_free(struct app *app)
{
    for (size_t i = 0; i < app->panes.count; i++) {
        if (app->panes.items[i].type->release)
            app->panes.items[i].type->release(app->panes.items[i].state);
        free(app->panes.items[i].state);
    }
    comparing_stop(app);
    drop_findings(app);
    analysis_free(app->analysis);
    pattern_free(&app->filter);
    pattern_free(&app->search);
    themes_free(&app->themes);
    void *owned[] = { app->keys.items, app->panes.items,   app->history.items, app->buttons.items,
                      app->message,    app->standing_note, app->request_text };
    for (size_t i = 0; i < COUNT(owned); i++)
        free(owned[i]);
}

const struct view *app_find_view(const struct app *app, enum action action)
{
    for (const struct view *const *view = views; *view; view++)
        if ((*view)->action == action && (*view)->is_offered(app))
            return *view;
    return NULL;
}

/* Lines are the most exact answer, when most of the cost is on some; otherwise the last resort. */
static const struct view *opening_view(const struct app *app)
{
    static const enum action preferred[] = { ACTION_LINES,    ACTION_FUNCTIONS, ACTION_OPERATIONS,
                                             ACTION_COUNTERS, ACTION_THREADS,   ACTION_LINES };
    const struct tally *tally = app->analysis->tally;
    bool lines_tell = !app->comparing && tally->on_no_line < tally->listed / 2;
    for (size_t i = lines_tell ? 0 : 1; i < COUNT(preferred); i++)
        if (app_find_view(app, preferred[i]))
            return app_find_view(app, preferred[i]);
    return views[0];
}

void app_changed(struct app *app, enum refresh why)
{
    app->generation++;
    app->last_change = why;
    const struct view *same = app->view ? app_find_view(app, app->view->action) : NULL;
    app->view = same ? same : opening_view(app);
    if (app->focus == SLOT_SOURCE && app->view->hides_source)
        app->focus = SLOT_VIEW;
}

static bool same_threads(const struct analysis *a, const struct analysis *b)
{
    if (!a->scope.threads || !b->scope.threads)
        return a->scope.threads == b->scope.threads;
    return memcmp(a->scope.threads, b->scope.threads, a->profile->threads.count) == 0;
}

void app_replace_analysis(struct app *app, const struct run *run, struct scope scope)
{
    struct analysis *old = app->analysis;
    const struct analysis *fresh = app->analysis = analysis_new(run, scope);
    if (!old || old->run != run || !same_threads(old, fresh)) {
        drop_findings(app);
        app->findings = findings_new(&fresh, 1);
    }
    string_list_free(&app->caveats);
    app->caveats = list_caveats(fresh);
    app->analysis_generation++;
    analysis_free(old);
}

static void analyse(struct app *app, const struct run *run, struct scope scope, enum refresh why)
{
    app_replace_analysis(app, run, scope);
    if (app->comparing)
        comparing_update(app);
    app_changed(app, why);
}

void app_set_scope(struct app *app, struct scope scope)
{
    analyse(app, app->analysis->run, scope, REFRESH_RERANKED);
}

void app_show_run(struct app *app, size_t run)
{
    const struct profile *from = app->analysis->profile;
    const struct profile *to = app->workspace->runs.items[run]->profile;
    struct scope scope = carry_scope(app->analysis->scope, from, to);
    app_select(app,
               app->selection.is_base ? NO_SELECTION : carry_selection(app->selection, from, to));
    app->run = run;
    app->history.count = 0;
    analyse(app, app->workspace->runs.items[run], scope, REFRESH_ENTERED);
    scope_free(&scope);
}

static void suggest_my_code(struct app *app)
{
    const struct analysis *analysis = app->analysis;
    if (analysis->scope.mine || !analysis->profile->recording.is_python ||
        !analysis->tally->from_stacks)
        return;
    double foreign = 0;
    bool has_own = false;
    for (function_id id = 0; id < analysis->profile->functions.count; id++) {
        has_own |= analysis->run->is_mine[id];
        foreign += analysis->run->is_mine[id] ? 0 : analysis->tally->functions[id].self;
    }
    if (has_own && foreign > analysis->tally->listed / 2)
        app_say(app, "Most of the cost is outside your code: %s charges it to your own lines",
                app_key(app, ACTION_MINE).text);
}

bool app_start(struct app *app, struct workspace *workspace, struct error *err)
{
    const struct options *options = workspace->options;
    struct scope scope;
    app->workspace = workspace;
    app->run = workspace->base_count;
    if (!pattern_set(&app->filter, span_of(options->filter), err) ||
        !choose_scope(options, workspace->runs.items[app->run], &scope, err))
        return false;
    analyse(app, workspace->runs.items[app->run], scope, REFRESH_RERANKED);
    scope_free(&scope);
    if (workspace->base_count == 0) {
        suggest_my_code(app);
        return true;
    }
    app->view = NULL;
    if (!comparing_start(app, err))
        return false;
    app_changed(app, REFRESH_RERANKED);
    return true;
}

static struct pane pane_of(struct app *app, const struct pane_type *type, const struct view *view)
{
    size_t at = 0;
    while (at < app->panes.count &&
           (app->panes.items[at].type != type || app->panes.items[at].view != view))
        at++;
    if (at == app->panes.count)
        ARRAY_PUSH(app->panes, (struct pane){ type, view, xcalloc(1, type->state_size + 1), 0 });
    if (app->panes.items[at].generation != app->generation) {
        app->panes.items[at].generation = app->generation;
        if (type->refresh)
            type->refresh(app, app->panes.items[at].state, app->last_change);
    }
    return app->panes.items[at];
}

struct pane app_pane(struct app *app, enum slot slot)
{
    /* The view comes first in any case, since it sets the selection that the others follow. */
    struct pane view = pane_of(app, app->view->pane, app->view);
    const struct side_panes *sides = app->comparing ? &comparison_panes : &single_run_panes;
    if (slot == SLOT_VIEW)
        return view;
    if (slot != SLOT_SOURCE)
        return pane_of(app, slot == SLOT_BARS ? sides->bars : sides->advice, NULL);
    if (app->view->hides_source || app->analysis->profile->files.count == 0)
        return (struct pane){ 0 };
    return pane_of(app, sides->source, NULL);
}

struct pane app_help_pane(struct app *app)
{
    return pane_of(app, &help_pane, NULL);
}

void app_select(struct app *app, struct selection selection)
{
    app->selection = selection;
    app->selection_moves++;
}

void app_select_function(struct app *app, function_id function)
{
    app_select(app, (struct selection){
                        function, hottest_place_of_function(app->analysis, function), false });
}

bool app_show_view(struct app *app, enum action action)
{
    const struct view *view = app_find_view(app, action);
    if (!view)
        return false;
    app->view = view;
    app->focus = SLOT_VIEW;
    app_changed(app, REFRESH_ENTERED);
    return true;
}

void app_remember(struct app *app)
{
    if (app->history.count == LONGEST_HISTORY)
        app->history.count = 0;
    ARRAY_PUSH(app->history,
               (struct waypoint){ app->focus, app->view, app->analysis->scope.bucket });
}

bool app_go_back(struct app *app)
{
    if (app->history.count == 0)
        return false;
    struct waypoint waypoint = app->history.items[--app->history.count];
    if (waypoint.bucket != app->analysis->scope.bucket) {
        struct scope scope = app->analysis->scope;
        scope.bucket = waypoint.bucket;
        app_set_scope(app, scope);
    }
    if (waypoint.view != app->view)
        app_show_view(app, waypoint.view->action);
    app->focus = app_pane(app, waypoint.focus).type ? waypoint.focus : SLOT_VIEW;
    return true;
}

void app_enter_source(struct app *app)
{
    if (!app_pane(app, SLOT_SOURCE).type || app->selection.place.file == NO_ID) {
        app_say(app, "The profile names no source for this");
        return;
    }
    app_remember(app);
    app->focus = SLOT_SOURCE;
}

static PRINTF_LIKE(3, 0) void set_message(struct app *app, bool is_warning, const char *format,
                                          va_list arguments)
{
    char *message = xvasprintf(format, arguments);
    free(app->message);
    app->message = message;
    app->message_is_warning = is_warning;
}

void app_say(struct app *app, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(app, false, format, arguments);
    va_end(arguments);
}

void app_warn(struct app *app, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(app, true, format, arguments);
    va_end(arguments);
}
