/* Sends each key and click to the prompt, a pane or the app. */
#include <stdlib.h>

#include "ui/app.h"
#include "ui/commands.h"

enum { WHEEL_LINES = 3 };

static bool offer(struct app *app, struct pane pane, enum action action)
{
    return pane.type && pane.type->act && pane.type->act(app, pane.state, action);
}

static void act_in_help(struct app *app, enum action action)
{
    if (action == ACTION_REDRAW || action == ACTION_NEXT_THEME)
        run_command(app, action);
    else if (!offer(app, app_help_pane(app), action))
        app->shows_help = false;
}

void app_act(struct app *app, enum action action)
{
    if (app->shows_help)
        act_in_help(app, action);
    else if (action != ACTION_NONE && !offer(app, app_pane(app, app->focus), action))
        run_command(app, action);
}

static void pattern_changed(struct app *app, const struct pattern *pattern)
{
    if (pattern == &app->filter) {
        app_changed(app, REFRESH_RERANKED);
        return;
    }
    app_select(app, app->selection); /* each new text is looked for from the same line */
    if (pattern->regex)
        offer(app, app_pane(app, SLOT_SOURCE), ACTION_NEXT_MATCH);
}

static void type_key(struct app *app, uint32_t key)
{
    struct pattern *pattern = app->typing;
    if (key == K_ESCAPE || (key == K_BACKSPACE && pattern->text.length == 0)) {
        app->typing = NULL;
        pattern_clear(pattern);
        pattern_changed(app, pattern);
    } else if (key == K_ENTER) {
        app->typing = pattern->is_bad ? pattern : NULL;
    } else if (pattern_type(pattern, key)) {
        pattern_changed(app, pattern);
    } else if (key >= K_UP && key <= K_END) {
        app_act(app, keymap_action(&app->keys, key));
    }
}

static enum slot slot_at(const struct app *app, int x, int y)
{
    enum slot slot = 0;
    while (slot < SLOT_COUNT && !rect_holds(app->areas[slot], x, y))
        slot++;
    return slot;
}

static void click(struct app *app, int x, int y)
{
    for (size_t i = 0; i < app->buttons.count; i++) {
        struct button button = app->buttons.items[i];
        if (!rect_holds(button.area, x, y))
            continue;
        if (button.action == ACTION_NONE)
            choose_run(app, button.run);
        else
            app_act(app, button.action);
        return;
    }
    enum slot slot = slot_at(app, x, y);
    if (slot == SLOT_COUNT || app->shows_help)
        return;
    struct pane pane = app_pane(app, slot);
    if (!pane.type)
        return;
    app->focus = slot;
    if (pane.type->click)
        pane.type->click(app, pane.state, x - app->areas[slot].x, y - app->areas[slot].y);
}

static void turn_wheel(struct app *app, struct event event)
{
    enum slot slot = slot_at(app, event.x, event.y);
    struct pane pane = app->shows_help ? app_help_pane(app)
                                       : app_pane(app, slot == SLOT_COUNT ? app->focus : slot);
    int lines = app->shows_help || slot == SLOT_SOURCE ? WHEEL_LINES : 1;
    for (int i = 0; i < lines; i++)
        offer(app, pane, event.kind == EVENT_WHEEL_UP ? ACTION_UP : ACTION_DOWN);
}

void app_handle(struct app *app, struct event event)
{
    if (event.kind == EVENT_NONE)
        return;
    enum request pending = app->pending;
    app->pending = REQUEST_NONE;
    free(app->message);
    app->message = NULL;

    if (pending != REQUEST_NONE) {
        if (event.kind == EVENT_KEY && event.key == 'y')
            app->request = pending;
    } else if (event.kind == EVENT_CLICK) {
        app->typing = NULL;
        click(app, event.x, event.y);
    } else if (event.kind != EVENT_KEY) {
        turn_wheel(app, event);
    } else if (app->typing) {
        type_key(app, event.key);
    } else {
        app_act(app, keymap_action(&app->keys, event.key));
    }
}
