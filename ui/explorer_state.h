/* What the explorer's loop, its loads and its requests share. */
#ifndef HOTLINE_UI_EXPLORER_STATE_H
#define HOTLINE_UI_EXPLORER_STATE_H

#include "ui/app.h"
#include "ui/terminal.h"

struct explorer {
    const struct options *options;
    struct app app;
    struct terminal *terminal;           /* NULL until there is something to show */
    double load_started, progress_shown; /* seconds */
    bool was_cancelled;
    bool trusts_recordings; /* the user typed their command just now */
};

bool explorer_open_terminal(struct explorer *explorer, struct error *err);
const struct theme *explorer_theme(const struct explorer *explorer);

/* For one load: after 200 ms it shows a bar, and lets the user cancel. */
struct progress begin_progress(struct explorer *explorer);

/* Does what the app asked for. False for REQUEST_QUIT. */
bool serve_request(struct explorer *explorer);

/* Keeps the run as it was if its file cannot be read. */
bool reload_run(struct explorer *explorer, size_t run, struct error *err);
void note_whether_recordable(struct app *app);

#endif
