/* The keys, the buckets and the columns, all from the tables that declare them. */
#include "ui/panes/panes.h"
#include "ui/panes/table_pane.h"
#include "ui/widgets/prose.h"

enum { TERM_WIDTH = 16, TWO_COLUMNS_FROM_WIDTH = 116 };

struct help_pane {
    struct prose left, right;
};

static void release(void *state)
{
    struct help_pane *pane = state;
    prose_free(&pane->left);
    prose_free(&pane->right);
}

static void define(struct prose *prose, enum style style, const char *term, const char *meaning)
{
    prose_add(prose,
              (struct paragraph){
                  .lead = term, .indent = TERM_WIDTH, .text = meaning, .lead_style = style });
}

static void write_heading(struct prose *prose, const char *heading)
{
    if (prose->lines.count)
        prose_gap(prose);
    prose_say(prose, 0, STYLE_STRONG, heading);
}

static void write_keys(struct prose *prose, const struct app *app)
{
    write_heading(prose, "Keys");
    /* Moving comes last, since it needs the least telling. */
    for (unsigned i = 0; i < ACTION_COUNT; i++) {
        enum action action = (ACTION_ENTER + i) % ACTION_COUNT;
        if (action != ACTION_NONE)
            define(prose, STYLE_KEY, keymap_names(&app->keys, action, 3).text,
                   actions[action].help);
    }
    define(prose, STYLE_KEY, "Mouse", "Selects, sorts on a heading, scrolls");
}

static void write_buckets(struct prose *prose, enum scheme scheme)
{
    if (scheme == SCHEME_NONE)
        return;
    write_heading(prose, "Buckets");
    for (enum bucket bucket = 0; bucket < BUCKET_COUNT; bucket++)
        if (buckets[bucket].scheme == scheme)
            define(prose, style_of_bucket(bucket), buckets[bucket].title, buckets[bucket].help);
}

static void write_columns(struct prose *prose, struct app *app)
{
    const void *subject;
    const struct table *table = table_pane_table(app, &subject);
    if (!table)
        return;
    write_heading(prose, "Columns of this table");
    for (const struct column *column = table->columns;
         column < table->columns + table->column_count; column++)
        if (column->help && column_is_shown(column, subject, FOR_PEOPLE))
            define(prose, STYLE_HEADING, column_title(column, subject), column->help);
    define(prose, STYLE_HEADING, "·", "Measured, and zero. A blank was not measured");
}

static void write_source_legend(struct prose *prose)
{
    write_heading(prose, "Beside the source");
    define(prose, STYLE_HEADING, "Time",
           "The line's own share of the run; half the run fills its bar");
    define(prose, STYLE_HEADING, "Py C Sys",
           "That share in Python, in native code and in the system");
    define(prose, STYLE_HEADING, "Total", "Its share with all that it calls");
    define(prose, STYLE_HIGH, "!", "The line probably leaks");
}

static void draw(struct app *app, void *state, struct drawing *drawing)
{
    struct help_pane *pane = state;
    struct canvas canvas = drawing->canvas;
    bool is_split = canvas.width >= TWO_COLUMNS_FROM_WIDTH;
    int width = is_split ? canvas.width / 2 : canvas.width;
    struct prose *meanings = is_split ? &pane->right : &pane->left;
    buffer_add_text(&drawing->title, "Help");
    buffer_add_text(&drawing->remark,
                    is_split ? "man hotline has the rest" : "buckets and columns follow the keys");
    prose_begin(&pane->left, width);
    prose_begin(&pane->right, width);
    write_keys(&pane->left, app);
    write_buckets(meanings, app->analysis->breakdown.scheme);
    write_columns(meanings, app);
    write_source_legend(meanings);
    prose_draw(&pane->left, canvas_part(canvas, 0, 0, width, canvas.height), false);
    prose_draw(&pane->right, canvas_part(canvas, width, 0, width, canvas.height), false);
}

static bool act(struct app *app, void *state, enum action action)
{
    (void)app;
    struct help_pane *pane = state;
    action = action == ACTION_TOGGLE ? ACTION_PAGE_DOWN : action;
    prose_act(&pane->right, action);
    return prose_act(&pane->left, action);
}

static const struct hint hints[] = { { ACTION_BACK, "close" },
                                     { ACTION_PAGE_DOWN, "more" },
                                     { 0 } };

const struct pane_type help_pane = {
    .state_size = sizeof(struct help_pane),
    .release = release,
    .draw = draw,
    .act = act,
    .hints = hints,
};
