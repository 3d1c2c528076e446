#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "base/path.h"
#include "base/text.h"
#include "ui/chrome.h"
#include "ui/compare/comparing.h"

enum { LONGEST_RUN_NAME = 28, SHORT_TAB_TITLE = 5 };

const char *run_label(const struct workspace *workspace, size_t run)
{
    const char *name = workspace->runs.items[run]->name, *label = path_base_name(name);
    for (size_t other = 0; other < workspace->runs.count; other++) {
        const char *other_name = workspace->runs.items[other]->name;
        if (other == run || strcmp(other_name, name) == 0)
            continue;
        while (label > name && span_ends_with(span_of(other_name), label))
            for (label--; label > name && !path_is_separator(label[-1]);)
                label--;
    }
    return label;
}

static int run_label_width(const struct app *app, size_t run)
{
    int width = width_of(run_label(app->workspace, run));
    return (app->workspace->runs.count > 1 ? smaller(width, LONGEST_RUN_NAME) : width) + 2;
}

static void draw_runs(struct app *app, struct canvas line, int x)
{
    size_t count = app->workspace->runs.count, first = app->run;
    int room = line.width - x - run_label_width(app, first) - (count > 2 ? 8 : 0);
    while (first > 0 && (room -= run_label_width(app, first - 1)) >= 0)
        first--;
    size_t run = first;
    for (; run < count && (run <= app->run || x + run_label_width(app, run) <= line.width); run++) {
        bool shown = run == app->run;
        enum style style = shown ? STYLE_STRONG : STYLE_QUIET;
        int start = x, width = smaller(run_label_width(app, run), line.width - x) - 2;
        x = canvas_text(line, x, 0, style, shown && count > 1 ? "[" : " ");
        x = canvas_fit_tail(line, x, 0, width, style, run_label(app->workspace, run));
        x = canvas_text(line, x, 0, style, shown && count > 1 ? "]" : " ");
        add_button(app, line, start, x, ACTION_NONE, run);
    }
    if (run - first < count && x + 6 <= line.width)
        canvas_printf(line, x, 0, STYLE_QUIET, " %zu/%zu", app->run + 1, count);
}

/* The most needed first, since the rest go when room runs out. */
static string_list list_facts(const struct app *app)
{
    const struct analysis *analysis = app->analysis;
    const struct recording *recording = &analysis->profile->recording;
    string_list facts = { 0 };
    string_list_add(&facts, "metric: %s", analysis->metric->name);
    if (app->comparing)
        return facts;
    if (!isnan(recording->peak_memory))
        string_list_add(&facts, "peak %s", format_amount(recording->peak_memory, UNIT_BYTES).text);
    bool shows_elapsed = !isnan(recording->elapsed) && analysis->metric->role != ROLE_TIME;
    if (shows_elapsed)
        string_list_add(&facts, "%s", format_amount(recording->elapsed, UNIT_SECONDS).text);
    else if (!roles[analysis->metric->role].takes_maximum)
        string_list_add(&facts, "%s",
                        format_in_words(analysis->tally->whole, analysis->metric->unit).text);
    string_list_add(&facts, "%s", recording->format);
    return facts;
}

/* Right to left, as many as fit after `least_x`. Gives the column where they start. */
static int draw_facts(struct canvas line, string_list facts, int least_x, enum style style)
{
    int x = line.width - 1;
    for (size_t i = 0; i < facts.count && x - width_of(facts.items[i]) - 3 >= least_x; i++) {
        if (i > 0)
            x = canvas_right(line, x, 0, STYLE_QUIET, " · ");
        x = canvas_right(line, x, 0, style, facts.items[i]);
    }
    string_list_free(&facts);
    return x;
}

static void draw_title_line(struct app *app, struct canvas line)
{
    int x = canvas_text(line, 0, 0, STYLE_BRAND, " hotline ") + 1;
    int names_width = 0;
    for (size_t run = 0; run < app->workspace->runs.count && names_width < line.width; run++)
        names_width += run_label_width(app, run) + (app->comparing ? 6 : 0);
    int end =
        draw_facts(line, list_facts(app), x + smaller(names_width, line.width / 2), STYLE_QUIET);
    if (app->comparing)
        comparing_draw_names(app, canvas_part(line, x, 0, end - x - 1, 1));
    else
        draw_runs(app, canvas_part(line, 0, 0, end - 1, 1), x);
}

/* What narrows the figures must always be in sight. */
static string_list list_choices(const struct app *app)
{
    const struct scope *scope = &app->analysis->scope;
    size_t thread_count = app->analysis->profile->threads.count, chosen = 0;
    string_list choices = { 0 };
    if (app->standing_note)
        string_list_add(&choices, "%s", app->standing_note);
    if (app->filter.text.length)
        string_list_add(&choices, "/%.*s",
                        (int)text_fit_start(buffer_span(&app->filter.text), 16).length,
                        buffer_text(&app->filter.text));
    if (scope->bucket != NO_BUCKET)
        string_list_add(&choices, "%s only", buckets[scope->bucket].tag);
    if (scope->mine)
        string_list_add(&choices, "my code");
    for (size_t i = 0; scope->threads && i < thread_count; i++)
        chosen += scope->threads[i];
    if (scope->threads)
        string_list_add(&choices, "%zu of %zu threads", chosen, thread_count);
    return choices;
}

/* Gives the width that the tabs take. Other views' titles are cut to `longest`. */
static int draw_tabs(struct app *app, struct canvas line, int longest)
{
    int x = 0;
    for (enum action action = ACTION_NONE; action < ACTION_COUNT; action++) {
        const struct view *view = is_view_action(action) ? app_find_view(app, action) : NULL;
        if (!view)
            continue;
        int start = x, length = view == app->view ? INT_MAX : longest;
        char *title = xasprintf("%s%.*s ", length ? " " : "", length, view->title);
        struct short_text key = app_key(app, action);
        canvas_printf(line, x, 0, STYLE_KEY, " %s", key.text);
        x += 1 + width_of(key.text);
        canvas_text(line, x, 0, STYLE_TEXT, title);
        x += width_of(title);
        free(title);
        if (view == app->view)
            canvas_overlay(line, start, 0, x - start, STYLE_SELECTED);
        if (line.height)
            add_button(app, line, start, x, action, 0);
    }
    return x;
}

static void draw_tab_line(struct app *app, struct canvas line)
{
    int end = draw_facts(line, list_choices(app), line.width / 4, STYLE_MEDIUM);
    struct canvas trial = canvas_part(line, 0, 0, 0, 0);
    int longest = draw_tabs(app, trial, INT_MAX) <= end           ? INT_MAX
                  : draw_tabs(app, trial, SHORT_TAB_TITLE) <= end ? SHORT_TAB_TITLE
                                                                  : 0;
    draw_tabs(app, canvas_part(line, 0, 0, end, 1), longest);
}

void draw_header(struct app *app, struct canvas canvas)
{
    draw_title_line(app, canvas_part(canvas, 0, 0, canvas.width, 1));
    draw_tab_line(app, canvas_part(canvas, 0, 1, canvas.width, 1));
}
