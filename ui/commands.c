#include "ui/commands.h"

#include <stdlib.h>

#include "base/path.h"
#include "ui/compare/comparing.h"
#include "ui/layout.h"

static void cycle_focus(struct app *app, enum action action)
{
    unsigned step = action == ACTION_NEXT_PANE ? 1 : SLOT_COUNT - 1;
    do
        app->focus = (app->focus + step) % SLOT_COUNT;
    while (!app_pane(app, app->focus).type || (app->focus == SLOT_ADVICE && app->hides_advice));
    app->history.count = 0;
}

static void go_back(struct app *app, enum action action)
{
    (void)action;
    struct scope scope = app->analysis->scope;
    if (app->focus == SLOT_SOURCE && app->search.text.length) {
        pattern_clear(&app->search);
    } else if (app->focus == SLOT_VIEW && app->filter.text.length) {
        pattern_clear(&app->filter);
        app_changed(app, REFRESH_ENTERED);
    } else if (app_go_back(app)) {
        return;
    } else if (app->focus != SLOT_VIEW) {
        app->focus = SLOT_VIEW;
    } else if (scope.bucket != NO_BUCKET) {
        scope.bucket = NO_BUCKET;
        app_set_scope(app, scope);
    } else {
        app->is_zoomed = false;
    }
}

static void start_typing(struct app *app, enum action action)
{
    (void)action;
    if (app->focus == SLOT_SOURCE) {
        pattern_clear(&app->search);
        app->typing = &app->search;
    } else {
        app->focus = SLOT_VIEW;
        app->typing = &app->filter;
    }
}

static void pass_on(struct app *app, enum slot slot, enum action action)
{
    struct pane pane = app_pane(app, slot);
    if (slot != app->focus && pane.type && pane.type->act)
        pane.type->act(app, pane.state, action);
}

static void pass_to_source(struct app *app, enum action action)
{
    pass_on(app, SLOT_SOURCE, action);
}

static void pass_to_view(struct app *app, enum action action)
{
    pass_on(app, SLOT_VIEW, action);
}

static void edit_or_copy(struct app *app, enum action action)
{
    if (app_pane(app, SLOT_SOURCE).type)
        pass_to_source(app, action);
    else
        app_say(app, "There is no source line here");
}

static void show_view(struct app *app, enum action action)
{
    app->history.count = 0;
    if (!app_show_view(app, action))
        app_say(app, "%s: this profile has no data for that view", actions[action].help);
}

static void choose_threads(struct app *app, enum action action)
{
    (void)action;
    if (!app_find_view(app, ACTION_THREADS)) {
        app_say(app, "This profile does not tell threads apart");
    } else if (app->view->action == ACTION_THREADS) {
        app_go_back(app);
    } else {
        app_remember(app);
        app_show_view(app, ACTION_THREADS);
    }
}

metric_id next_metric(const struct app *app)
{
    const struct profile *profile = app->analysis->profile;
    metric_id present = app->analysis->scope.metric;
    for (metric_id id = present; (id = (id + 1) % (metric_id)profile->metrics.count) != present;) {
        const struct metric *metric = &profile->metrics.items[id];
        if (!roles[metric->role].is_detail && metric->frames.count + metric->samples.count > 0 &&
            (!app->comparing || comparing_has_metric(app, metric)))
            return id;
    }
    return NO_ID;
}

static void switch_metric(struct app *app, enum action action)
{
    (void)action;
    struct scope scope = app->analysis->scope;
    scope.metric = next_metric(app);
    if (scope.metric == NO_ID)
        app_say(app, "There is no other metric");
    else
        app_set_scope(app, scope);
}

static void toggle_mine(struct app *app, enum action action)
{
    (void)action;
    const struct run *run = app->analysis->run;
    struct scope scope = app->analysis->scope;
    scope.mine = !scope.mine;
    if (scope.mine && !memchr(run->is_mine, true, run->profile->functions.count))
        app_say(app, "No code here looks like yours; name its folder with --my-code DIR");
    else
        app_set_scope(app, scope);
}

void choose_run(struct app *app, size_t run)
{
    if (app->comparing)
        comparing_choose_run(app, run);
    else
        app_show_run(app, run);
}

static void cycle_run(struct app *app, enum action action)
{
    size_t count = app->workspace->runs.count;
    size_t step = action == ACTION_NEXT_RUN ? 1 : count - 1;
    size_t run = (app->run + step) % count;
    if (app->comparing && run == app->base_run && count > 2)
        run = (run + step) % count;
    if (count == 1)
        app_say(app, "Only one profile is open");
    else
        choose_run(app, run);
}

static void toggle_advice(struct app *app, enum action action)
{
    (void)action;
    if (has_sidebar(app->width) && !app->is_zoomed) {
        app->hides_advice = !app->hides_advice;
        app->focus = app->focus == SLOT_ADVICE ? SLOT_VIEW : app->focus;
        return;
    }
    app->hides_advice = false;
    app->focus = app->focus == SLOT_ADVICE ? SLOT_VIEW : SLOT_ADVICE;
}

static void toggle_zoom(struct app *app, enum action action)
{
    (void)action;
    app->is_zoomed = !app->is_zoomed;
}

static void next_theme(struct app *app, enum action action)
{
    (void)action;
    struct themes *themes = &app->themes;
    themes->chosen = (themes->chosen + 1) % themes->all.count;
    app_say(app, "Theme: %s", themes->all.items[themes->chosen].name);
}

static void show_help(struct app *app, enum action action)
{
    (void)action;
    app->shows_help = true;
}

static void make_request(struct app *app, enum action action)
{
    static const enum request requests[ACTION_COUNT] = {
        [ACTION_RELOAD] = REQUEST_RELOAD,
        [ACTION_RECORD] = REQUEST_ASK_TO_RECORD,
        [ACTION_REDRAW] = REQUEST_REDRAW,
        [ACTION_QUIT] = REQUEST_QUIT,
    };
    app->request = requests[action];
}

static void (*const commands[ACTION_COUNT])(struct app *app, enum action action) = {
    [ACTION_LEFT] = pass_to_source,
    [ACTION_RIGHT] = pass_to_source,
    [ACTION_NEXT_PANE] = cycle_focus,
    [ACTION_PREVIOUS_PANE] = cycle_focus,
    [ACTION_BACK] = go_back,
    [ACTION_FIND] = start_typing,
    [ACTION_NEXT_MATCH] = pass_to_source,
    [ACTION_PREVIOUS_MATCH] = pass_to_source,
    [ACTION_SORT_NEXT] = pass_to_view,
    [ACTION_SORT_PREVIOUS] = pass_to_view,
    [ACTION_SORT_REVERSE] = pass_to_view,
    [ACTION_EDIT] = edit_or_copy,
    [ACTION_COPY] = edit_or_copy,
    [ACTION_NEXT_FORM] = pass_to_view,
    [ACTION_NEXT_METRIC] = switch_metric,
    [ACTION_MINE] = toggle_mine,
    [ACTION_CHOOSE_THREADS] = choose_threads,
    [ACTION_PREVIOUS_RUN] = cycle_run,
    [ACTION_NEXT_RUN] = cycle_run,
    [ACTION_COMPARE] = comparing_act,
    [ACTION_SET_BASE] = comparing_act,
    [ACTION_SWAP] = comparing_act,
    [ACTION_RECORD] = make_request,
    [ACTION_RELOAD] = make_request,
    [ACTION_ZOOM] = toggle_zoom,
    [ACTION_ADVICE] = toggle_advice,
    [ACTION_NEXT_THEME] = next_theme,
    [ACTION_REDRAW] = make_request,
    [ACTION_HELP] = show_help,
    [ACTION_QUIT] = make_request,
};

void run_command(struct app *app, enum action action)
{
    if (is_view_action(action))
        show_view(app, action);
    else if (commands[action])
        commands[action](app, action);
}

static void request_with(struct app *app, enum request request, char *text, uint32_t line)
{
    free(app->request_text);
    app->request = request;
    app->request_text = text;
    app->request_line = line;
}

void app_edit(struct app *app, const struct run *run, struct place place)
{
    const char *path = place.file == NO_ID ? NULL : sources_working_path(run->sources, place.file);
    if (path)
        request_with(app, REQUEST_EDIT, xstrdup(path),
                     sources_working_line(run->sources, place.file, place.line));
    else if (place.file == NO_ID)
        app_say(app, "The profile names no source for this");
    else
        app_warn(app, "%s is not on this machine; point at it with --source-dir DIR",
                 path_base_name(profile_path(run->profile, place.file)));
}

void app_copy(struct app *app, const struct run *run, struct place place)
{
    if (place.file == NO_ID) {
        app_say(app, "The profile names no source for this");
        return;
    }
    const char *path = sources_working_path(run->sources, place.file);
    uint32_t line = path ? sources_working_line(run->sources, place.file, place.line) : place.line;
    struct buffer text = { 0 };
    value_print(&text, value_place(path ? path : profile_path(run->profile, place.file), line));
    app_say(app, "Copied %s", buffer_text(&text));
    request_with(app, REQUEST_COPY, buffer_release(&text), 0);
}
