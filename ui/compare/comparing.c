#include "ui/compare/comparing.h"

/* The explorer cannot compare yet, so app->comparing stays NULL. */

const struct side_panes comparison_panes = { 0 };

bool comparing_start(struct app *app, struct error *err)
{
    (void)app;
    return fail(err, 0, "the explorer cannot compare yet; use hotline diff --markdown");
}

void comparing_stop(struct app *app)
{
    app->comparing = NULL;
}

void comparing_update(struct app *app)
{
    (void)app;
}

void comparing_act(struct app *app, enum action action)
{
    (void)action;
    app_say(app, "The explorer cannot compare yet");
}

void comparing_choose_run(struct app *app, size_t run)
{
    app_show_run(app, run);
}

bool comparing_has_metric(const struct app *app, const struct metric *metric)
{
    return app && metric;
}

void comparing_draw_names(struct app *app, struct canvas line)
{
    (void)app, (void)line;
}
