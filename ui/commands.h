/* What an action does when the focused pane leaves it to the app. */
#ifndef HOTLINE_UI_COMMANDS_H
#define HOTLINE_UI_COMMANDS_H

#include "ui/app.h"

void run_command(struct app *app, enum action action);

/* Shows a run; in a comparison, as the new side. */
void choose_run(struct app *app, size_t run);

/* The metric after the present one, or NO_ID when there is no other. */
metric_id next_metric(const struct app *app);

#endif
