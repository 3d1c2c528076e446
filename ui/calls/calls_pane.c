/* The Calls view, which shows one of its three forms. */
#include "ui/calls/following.h"
#include "ui/calls/relatives_form.h"
#include "ui/calls/tree_form.h"

enum form { FORM_RELATIVES, FORM_TOP_DOWN, FORM_BOTTOM_UP, FORM_COUNT };

struct calls_pane {
    enum form form;
    struct relatives_form relatives;
    struct tree_form tree;
};

static void release(void *state)
{
    struct calls_pane *pane = state;
    relatives_form_free(&pane->relatives);
    tree_form_free(&pane->tree);
}

static void refresh(struct app *app, void *state, enum refresh why)
{
    struct calls_pane *pane = state;
    if (!shows_stacks(app))
        pane->form = FORM_RELATIVES;
    if (pane->form == FORM_RELATIVES)
        relatives_form_load(app, &pane->relatives);
    else
        tree_form_load(app, &pane->tree, pane->form == FORM_BOTTOM_UP, why);
}

static void draw(struct app *app, void *state, struct drawing *drawing)
{
    (void)app;
    struct calls_pane *pane = state;
    if (pane->form == FORM_RELATIVES)
        relatives_form_draw(&pane->relatives, drawing);
    else
        tree_form_draw(&pane->tree, drawing);
}

static bool act(struct app *app, void *state, enum action action)
{
    struct calls_pane *pane = state;
    if (action != ACTION_NEXT_FORM)
        return pane->form == FORM_RELATIVES ? relatives_form_act(app, &pane->relatives, action)
                                            : tree_form_act(app, &pane->tree, action);
    if (!shows_stacks(app)) {
        app_say(app, "A tree needs whole stacks, and this profile has only callers and callees");
        return true;
    }
    pane->form = (pane->form + 1) % FORM_COUNT;
    if (pane->form == FORM_BOTTOM_UP)
        tree_form_reset(&pane->tree);
    else
        release(pane);
    refresh(app, pane, REFRESH_ENTERED);
    return true;
}

static void click(struct app *app, void *state, int x, int y)
{
    (void)x;
    struct calls_pane *pane = state;
    bool is_tree = pane->form != FORM_RELATIVES;
    struct cursor *cursor = is_tree ? &pane->tree.cursor : &pane->relatives.cursor;
    size_t before = cursor->at;
    if (!cursor_click(cursor, y - 1))
        return;
    if (cursor->at == before)
        act(app, pane, is_tree ? ACTION_TOGGLE : ACTION_ENTER);
    else if (is_tree)
        tree_form_select(app, &pane->tree);
    else
        relatives_form_select(app, &pane->relatives);
}

/* The box holds still during a walk. */
static int height(struct app *app, void *state, int room)
{
    (void)app;
    return ((struct calls_pane *)state)->form == FORM_RELATIVES ? (room + 1) / 2 : room * 3 / 5;
}

static bool offers(struct app *app, enum action action)
{
    const struct calls_pane *pane = app_pane(app, SLOT_VIEW).state;
    if (action == ACTION_BACK)
        return pane->form == FORM_RELATIVES && pane->relatives.trail.count > 1;
    if (action == ACTION_TOGGLE)
        return pane->form != FORM_RELATIVES;
    return action != ACTION_NEXT_FORM || shows_stacks(app);
}

static const struct hint hints[] = {
    { ACTION_ENTER, "go in" },
    { ACTION_BACK, "back" },
    { ACTION_TOGGLE, "fold" },
    { ACTION_NEXT_FORM, "next form" },
    { ACTION_EDIT, "edit" },
    { ACTION_FIND, "filter" },
    { 0 },
};

static const struct pane_type calls_pane = {
    .state_size = sizeof(struct calls_pane),
    .refresh = refresh,
    .release = release,
    .draw = draw,
    .act = act,
    .click = click,
    .height = height,
    .hints = hints,
    .offers = offers,
};

static bool has_calls(const struct app *app)
{
    struct call_subject subject = shown_subject(app);
    return subject_has_calls(&subject);
}

const struct view calls_view = { ACTION_CALLS, "Calls", has_calls, &calls_pane };
