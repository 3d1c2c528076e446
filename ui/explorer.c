#include "ui/explorer.h"

#include <stdlib.h>
#include <unistd.h>

#include "ui/explorer_state.h"
#include "ui/watch.h"

bool explorer_open_terminal(struct explorer *explorer, struct error *err)
{
    if (!explorer->terminal)
        explorer->terminal =
            terminal_open(explorer->options->ascii, !explorer->options->no_mouse, err);
    return explorer->terminal != NULL;
}

const struct theme *explorer_theme(const struct explorer *explorer)
{
    const struct themes *themes = &explorer->app.themes;
    if (!terminal_has_colour(explorer->terminal))
        return themes_find(themes, SPAN("monochrome"));
    return &themes->all.items[themes->chosen];
}

static void reload_changed_runs(struct explorer *explorer, watch_list *watched)
{
    struct app *app = &explorer->app;
    for (size_t run; (run = watch_poll(watched, app->workspace)) != NOT_FOUND;) {
        struct error err;
        if (ends_in_mid_row(app->workspace, run))
            error_set(&err, 0, "%s stops in mid-row", run_label(app->workspace, run));
        else if (reload_run(explorer, run, &err)) {
            app_say(app, "Reloaded %s", run_label(app->workspace, run));
            continue;
        }
        app_warn(app, "Keeping the last good profile: %s", err.message);
        free(app->standing_note);
        app->standing_note = xstrdup("last good copy");
    }
}

static void draw(struct explorer *explorer)
{
    const struct theme *theme = explorer_theme(explorer);
    app_draw(&explorer->app, terminal_begin_frame(explorer->terminal, theme));
    terminal_show_frame(explorer->terminal, theme);
}

/* All waiting keys are handled before a repaint, so a slow link never falls behind. */
static bool handle_events(struct explorer *explorer)
{
    size_t run = explorer->app.run;
    for (struct event event; terminal_next_event(explorer->terminal, &event);) {
        app_handle(&explorer->app, event);
        if (!serve_request(explorer))
            return false;
    }
    if (run != explorer->app.run)
        note_whether_recordable(&explorer->app);
    return !terminal_is_finished(explorer->terminal);
}

static void run_loop(struct explorer *explorer)
{
    bool watches = explorer->options->watch;
    watch_list watched = { 0 };
    note_whether_recordable(&explorer->app);
    draw(explorer);
    while (handle_events(explorer)) {
        if (watches)
            reload_changed_runs(explorer, &watched);
        draw(explorer);
        terminal_wait(explorer->terminal, watches ? WATCH_INTERVAL_MS : WAIT_FOR_EVER);
    }
    free(watched.items);
}

static bool can_read_inputs(const struct options *options, struct error *err)
{
    for (size_t i = 0; i < options->inputs.count; i++)
        if (strcmp(options->inputs.items[i].path, "-") == 0 && isatty(STDIN_FILENO))
            return fail(err, 0,
                        "standard input is the terminal; pipe a profile into it, or name a file");
    return true;
}

enum status explore(const struct options *options, struct error *err)
{
    struct explorer explorer = { .options = options,
                                 .trusts_recordings = options->program != NULL };
    struct workspace *workspace = NULL;
    if (app_init(&explorer.app, options, err) && can_read_inputs(options, err))
        workspace = workspace_load(options, begin_progress(&explorer), err);
    bool started = workspace && app_start(&explorer.app, workspace, err) &&
                   explorer_open_terminal(&explorer, err);
    if (started)
        run_loop(&explorer);
    terminal_close(explorer.terminal);
    app_free(&explorer.app);
    if (workspace)
        workspace_free(workspace);
    return started ? STATUS_DONE : STATUS_BAD_INPUT;
}
