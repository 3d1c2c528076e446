/* What the app asks of the world outside it: the editor, the clipboard, files and recorders. */
#include <stdlib.h>

#include "record/record.h"
#include "ui/compare/comparing.h"
#include "ui/editor.h"
#include "ui/explorer_state.h"

static void edit(struct explorer *explorer)
{
    struct app *app = &explorer->app;
    struct error err;
    terminal_lend(explorer->terminal);
    bool done = editor_open(app->request_text, app->request_line, &err);
    terminal_reclaim(explorer->terminal);
    if (!done)
        app_warn(app, "%s", err.message);
    else if (app->can_record)
        app_say(app, "%s records the command again, and compares",
                app_key(app, ACTION_RECORD).text);
    /* The text that was shown is kept: the figures belong to it, and not to the edit. */
}

bool reload_run(struct explorer *explorer, size_t run, struct error *err)
{
    struct app *app = &explorer->app;
    struct run *old = workspace_reload(app->workspace, run, begin_progress(explorer), err);
    if (!old)
        return false;
    app_show_run(app, app->run);
    run_free(old);
    free(app->standing_note);
    app->standing_note = NULL;
    return true;
}

static void reload_all(struct explorer *explorer)
{
    struct app *app = &explorer->app;
    struct error err;
    app_say(app, "This profile is not in a file, so it cannot be read again");
    for (size_t run = 0; run < app->workspace->runs.count; run++) {
        if (!workspace_can_reload(app->workspace, run))
            continue;
        if (!reload_run(explorer, run, &err)) {
            app_warn(app, "Not reloaded: %s", err.message);
            return;
        }
        app_say(app, "Reloaded");
    }
}

static bool read_request(const struct app *app, struct record_request *request, struct error *err)
{
    *request = (struct record_request){ 0 };
    for (size_t i = 0; i < app->workspace->origins.count; i++)
        if (app->workspace->origins.items[i].run == app->run)
            return record_request_read(app->workspace->origins.items[i].file.path, request, err);
    return fail(err, 0, "not a file");
}

void note_whether_recordable(struct app *app)
{
    struct record_request request;
    struct error unused;
    app->can_record = read_request(app, &request, &unused);
    record_request_free(&request);
}

/* The command is in a file beside the profile, which may be someone else's. */
static void ask_to_record(struct explorer *explorer)
{
    struct app *app = &explorer->app;
    struct record_request request;
    struct error unused;
    if (!read_request(app, &request, &unused)) {
        app_say(app, "Only a profile made by hotline record can be recorded again");
    } else if (explorer->trusts_recordings) {
        app->request = REQUEST_RECORD;
    } else {
        char *command = record_request_describe(&request);
        app_warn(app, "Run this command again?\n%s\nPress y to run it, or any other key not to.",
                 command);
        app->pending = REQUEST_RECORD;
        free(command);
    }
    record_request_free(&request);
}

static void compare_with_new_recording(struct explorer *explorer,
                                       const struct record_result *result)
{
    struct app *app = &explorer->app;
    struct error err;
    if (!workspace_add(app->workspace, result->paths.items[0], begin_progress(explorer), &err)) {
        app_warn(app, "%s", err.message);
        return;
    }
    comparing_stop(app);
    app->base_run = app->run;
    app_show_run(app, app->workspace->runs.count - 1);
    comparing_act(app, ACTION_COMPARE);
    if (result->interrupted || result->exit_status > 0 || result->signal)
        app_warn(app, "The program did not end well, so the new side may be only part of a run");
}

static void record_again(struct explorer *explorer)
{
    struct app *app = &explorer->app;
    struct record_request request;
    struct record_result result = { 0 };
    struct error err;
    bool done = read_request(app, &request, &err);
    if (done) {
        terminal_lend(explorer->terminal);
        done = record(&request, stderr, &result, &err);
        fflush(stderr);
        terminal_reclaim(explorer->terminal);
    }
    if (done)
        compare_with_new_recording(explorer, &result);
    else
        app_warn(app, "%s", err.message);
    record_result_free(&result);
    record_request_free(&request);
}

bool serve_request(struct explorer *explorer)
{
    struct app *app = &explorer->app;
    for (enum request request; (request = app->request) != REQUEST_NONE;) {
        app->request = REQUEST_NONE;
        switch (request) {
        case REQUEST_EDIT:
            edit(explorer);
            break;
        case REQUEST_COPY:
            terminal_copy(explorer->terminal, app->request_text);
            break;
        case REQUEST_RELOAD:
            reload_all(explorer);
            break;
        case REQUEST_ASK_TO_RECORD:
            ask_to_record(explorer);
            break;
        case REQUEST_RECORD:
            record_again(explorer);
            break;
        case REQUEST_REDRAW:
            terminal_repaint_all();
            break;
        default:
            return false;
        }
    }
    return true;
}
