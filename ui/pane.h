/* A pane is one box of the screen. A view is a pane for the main box, with a key of its own. */
#ifndef HOTLINE_UI_PANE_H
#define HOTLINE_UI_PANE_H

#include "ui/action.h"
#include "ui/canvas.h"

struct app;

/* What a pane draws on, and what it wants written on its border. */
struct drawing {
    struct canvas canvas;
    bool focused;
    bool is_folded; /* to a single line, on a small screen; only bars and advice are */
    struct buffer title, remark;
    enum style title_style, remark_style; /* STYLE_TITLE and STYLE_QUIET at first */
};

enum refresh {
    REFRESH_ENTERED,  /* the view was chosen, or the profile changed: find the selection again */
    REFRESH_RERANKED, /* the metric, filter or scope changed: a ranking starts from its top */
};

/* A key that the footer offers. A list of them ends with ACTION_NONE. */
struct hint {
    enum action action;
    const char *label;
};

/* `state` starts as `state_size` zero bytes, and lasts as long as the app. What it points to in the
 * app may be freed at any time, but `refresh` comes before the next use. All but `draw` may be
 * NULL. */
struct pane_type {
    size_t state_size;
    void (*refresh)(struct app *app, void *state, enum refresh why);
    void (*release)(void *state); /* also of a state that was never refreshed */
    void (*draw)(struct app *app, void *state, struct drawing *drawing);

    /* False leaves the action to the app. The wheel comes as ACTION_UP and ACTION_DOWN. */
    bool (*act)(struct app *app, void *state, enum action action);
    void (*click)(struct app *app, void *state, int x, int y);

    /* The lines that it would like, of the `room` that there is. */
    int (*height)(struct app *app, void *state, int room);
    const struct hint *hints;
    bool (*offers)(struct app *app, enum action action); /* whether a hint applies now */
    bool sorts;
};

/* A view is one exported struct, and one line in view_list.h. */
struct view {
    enum action action; /* that chooses it; views that are never offered together may share one */
    const char *title;
    bool (*is_offered)(const struct app *app);
    const struct pane_type *pane;
    const void *argument; /* for a pane that serves several views */
    bool hides_source;
    bool is_tall; /* so the bars fold sooner */
};

/* Ended by NULL. */
extern const struct view *const views[];

/* The panes around the view, which differ in a comparison. */
struct side_panes {
    const struct pane_type *bars, *source, *advice;
};

#endif
