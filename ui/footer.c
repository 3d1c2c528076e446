#include <stdlib.h>

#include "base/text.h"
#include "ui/chrome.h"
#include "ui/commands.h"
#include "ui/layout.h"

typedef ARRAY(struct hint) hint_list;

static void draw_prompt(const struct app *app, struct canvas line)
{
    const struct pattern *pattern = app->typing;
    const char *remark = pattern->is_bad ? "not a whole pattern yet"
                         : pattern->regex && regex_gave_up(pattern->regex)
                             ? "too slow a pattern"
                             : "Enter keeps it, Esc clears it";
    int x = canvas_text(line, 1, 0, STYLE_KEY, pattern == &app->filter ? "Filter /" : "Search /");
    x = canvas_fit_tail(line, x, 0, line.width - x - 2, pattern->is_bad ? STYLE_WORSE : STYLE_TEXT,
                        buffer_text(&pattern->text));
    canvas_overlay(line, x, 0, 1, STYLE_FILLED);
    if (x + width_of(remark) + 3 < line.width)
        canvas_right(line, line.width - 1, 0, STYLE_QUIET, remark);
}

static void offer_if(hint_list *hints, bool useful, enum action action, const char *label)
{
    for (size_t i = 0; i < hints->count; i++)
        useful &= hints->items[i].action != action;
    if (useful)
        ARRAY_PUSH(*hints, (struct hint){ action, label });
}

static bool applies(struct app *app, const struct pane_type *type, enum action action)
{
    if (action == ACTION_EDIT && !app_pane(app, SLOT_SOURCE).type)
        return false;
    return !type->offers || type->offers(app, action);
}

/* The most useful first. */
static hint_list list_hints(struct app *app)
{
    hint_list hints = { 0 };
    struct pane pane = app->shows_help ? app_help_pane(app) : app_pane(app, app->focus);
    for (const struct hint *hint = pane.type ? pane.type->hints : NULL; hint && hint->action;
         hint++)
        offer_if(&hints, applies(app, pane.type, hint->action), hint->action, hint->label);
    if (app->shows_help)
        return hints;
    const struct profile *profile = app->analysis->profile;
    offer_if(&hints, app->history.count, ACTION_BACK, "back");
    offer_if(&hints, app->can_record, ACTION_RECORD, "record again");
    offer_if(&hints, app->comparing, ACTION_SWAP, "swap");
    offer_if(&hints, app->workspace->runs.count > 1, ACTION_COMPARE,
             app->comparing ? "one run" : "compare");
    offer_if(&hints, !has_sidebar(app->width) || app->hides_advice, ACTION_ADVICE, "advice");
    offer_if(&hints, next_metric(app) != NO_ID, ACTION_NEXT_METRIC, "metric");
    offer_if(&hints, profile->stacks.count || profile->edges.count, ACTION_MINE,
             app->analysis->scope.mine ? "all code" : "my code");
    offer_if(&hints, profile->threads.count > 1, ACTION_CHOOSE_THREADS, "threads");
    offer_if(&hints, app->view->pane->sorts && app->focus == SLOT_VIEW, ACTION_SORT_NEXT, "sort");
    offer_if(&hints, true, ACTION_NEXT_PANE, "pane");
    offer_if(&hints, true, ACTION_ZOOM, app->is_zoomed ? "unzoom" : "zoom");
    return hints;
}

static int hint_width(const struct app *app, struct hint hint)
{
    return width_of(app_key(app, hint.action).text) + width_of(hint.label) + 3;
}

/* Gives the column after it, or `x` again if it has no key or would pass `end`. */
static int draw_hint(struct app *app, struct canvas line, int x, int end, struct hint hint)
{
    struct short_text key = app_key(app, hint.action);
    if (!key.text[0] || x + hint_width(app, hint) > end)
        return x;
    int after = canvas_text(line, canvas_text(line, x + 1, 0, STYLE_KEY, key.text) + 1, 0,
                            STYLE_TEXT, hint.label);
    add_button(app, line, x + 1, after, hint.action, 0);
    return after + 1;
}

static void draw_hints(struct app *app, struct canvas line)
{
    static const struct hint help = { ACTION_HELP, "help" }, quit = { ACTION_QUIT, "quit" };
    int end = line.width - (app->shows_help ? 0 : hint_width(app, help) + hint_width(app, quit));
    hint_list hints = list_hints(app);
    int x = 0;
    for (size_t i = 0; i < hints.count; i++)
        x = draw_hint(app, line, x, end, hints.items[i]);
    free(hints.items);
    if (!app->shows_help)
        draw_hint(app, line, draw_hint(app, line, end, line.width, help), line.width, quit);
}

/* A long message rises over the panes, so that none of it is lost. */
static void draw_message(const struct app *app, struct canvas screen)
{
    struct span rest = span_of(app->message), line;
    int y = screen.height;
    while (y > 0 && text_next_wrapped(&rest, screen.width - 2, &line))
        y--;
    for (rest = span_of(app->message);
         y < screen.height && text_next_wrapped(&rest, screen.width - 2, &line); y++) {
        canvas_repeat(screen, 0, y, screen.width, STYLE_TEXT, " ");
        canvas_span(screen, 1, y, app->message_is_warning ? STYLE_MEDIUM : STYLE_STRONG, line);
    }
}

void draw_footer(struct app *app, struct canvas screen)
{
    struct canvas canvas = canvas_part(screen, 0, screen.height - 1, screen.width, 1);
    if (app->typing)
        draw_prompt(app, canvas);
    else if (app->message)
        draw_message(app, screen);
    else if (app->filter.regex && regex_gave_up(app->filter.regex))
        canvas_fit(canvas, 1, 0, canvas.width - 2, STYLE_MEDIUM,
                   "The filter is too slow a pattern, so rows are missing");
    else
        draw_hints(app, canvas);
}
