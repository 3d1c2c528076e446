/* The explorer's state. It knows no terminal: events go in, and a canvas comes out. */
#ifndef HOTLINE_UI_APP_H
#define HOTLINE_UI_APP_H

#include "analysis/findings.h"
#include "cli/workspace.h"
#include "ui/keymap.h"
#include "ui/pane.h"
#include "ui/pattern.h"
#include "ui/theme.h"

enum slot { SLOT_BARS, SLOT_VIEW, SLOT_SOURCE, SLOT_ADVICE, SLOT_COUNT };

/* What the cursor is on. Each view sets it, and looks for it when it is entered. */
struct selection {
    function_id function; /* or NO_ID */
    struct place place;   /* for the source pane; a built-in's is in its caller */
    bool is_base;         /* the ids are the base run's, where it is best seen */
};

#define NO_SELECTION ((struct selection){ NO_ID, NO_PLACE, false })

/* What only the owner of the terminal can do. */
enum request {
    REQUEST_NONE,
    REQUEST_EDIT, /* request_text, at request_line */
    REQUEST_COPY, /* request_text */
    REQUEST_RELOAD,
    REQUEST_ASK_TO_RECORD,
    REQUEST_RECORD,
    REQUEST_REDRAW,
    REQUEST_QUIT,
};

struct pane {
    const struct pane_type *type;
    const struct view *view; /* or NULL */
    void *state;
    unsigned generation; /* of the app, when it was last refreshed */
};

/* Where Esc goes back to. */
struct waypoint {
    enum slot focus;
    const struct view *view;
    enum bucket bucket;
};

struct button {
    struct rect area;
    enum action action;
    size_t run; /* to show, when there is no action */
};

struct app {
    struct workspace *workspace; /* borrowed */
    keymap keys;
    struct themes themes;

    /* What is shown. In a comparison, `run` is the new side's first, and the analysis is of that
     * side's mean if it has repeats. */
    size_t run, base_run;
    struct analysis *analysis;
    struct findings *findings;
    string_list caveats;
    bool can_record;
    struct comparing *comparing; /* NULL outside a comparison */
    struct pattern filter, search;
    struct selection selection;
    unsigned selection_moves; /* counts them, so that the source pane knows when to follow */

    /* How it is shown. */
    const struct view *view;
    enum slot focus;
    bool is_zoomed, hides_advice, shows_help;
    ARRAY(struct pane) panes;
    unsigned generation;          /* counts the changes that panes must catch up with */
    unsigned analysis_generation; /* and those of them that replaced the analysis or comparison */
    enum refresh last_change;
    ARRAY(struct waypoint) history;

    /* The bottom line. */
    struct pattern *typing; /* or NULL */
    char *message;          /* until the next key */
    bool message_is_warning;
    enum request pending; /* what `y` agrees to, when the message is a question */
    char *standing_note;  /* in the header, until a reload succeeds */

    /* As last drawn, for the mouse. */
    int width;
    struct rect areas[SLOT_COUNT];
    ARRAY(struct button) buttons;

    enum request request;
    char *request_text;
    uint32_t request_line;
};

/* Reads the keys and the theme, so that a mistake shows before a long load. Free the app whatever
 * the result. */
bool app_init(struct app *app, const struct options *options, struct error *err);
bool app_start(struct app *app, struct workspace *workspace, struct error *err);
void app_free(struct app *app);

void app_handle(struct app *app, struct event event);
void app_act(struct app *app, enum action action);
void app_draw(struct app *app, struct canvas screen);

/* For panes. */
void app_select(struct app *app, struct selection selection);
void app_select_function(struct app *app, function_id function); /* at its hottest line */
void app_say(struct app *app, const char *format, ...) PRINTF_LIKE(2, 3);
void app_warn(struct app *app, const char *format, ...) PRINTF_LIKE(2, 3);

/* Makes every pane refresh before its next use. */
void app_changed(struct app *app, enum refresh why);

/* Analyses again. The scope may point into the present analysis. */
void app_set_scope(struct app *app, struct scope scope);

/* Leaves the selection and any comparison to the caller. */
void app_replace_analysis(struct app *app, const struct run *run, struct scope scope);

/* Shows another run, or the same one reloaded, keeping by name what can be kept. The run shown so
 * far must still exist. */
void app_show_run(struct app *app, size_t run);

/* NULL when that view is not offered. */
const struct view *app_find_view(const struct app *app, enum action action);
bool app_show_view(struct app *app, enum action action);

/* Call before going somewhere that Esc should come back from. */
void app_remember(struct app *app);
bool app_go_back(struct app *app);

/* The same, and moves the focus to the source pane. */
void app_enter_source(struct app *app);

/* The pane in a slot, up to date; its type is NULL when there is none. */
struct pane app_pane(struct app *app, enum slot slot);
struct pane app_help_pane(struct app *app);

/* Asks for the editor at, or for a copy of, a place in some run. */
void app_edit(struct app *app, const struct run *run, struct place place);
void app_copy(struct app *app, const struct run *run, struct place place);

static inline struct short_text app_key(const struct app *app, enum action action)
{
    return keymap_names(&app->keys, action, 1);
}

/* As little of a run's path as tells it from the others. */
const char *run_label(const struct workspace *workspace, size_t run);

#endif
