/* The views of a comparison that are plain tables. */
#include "tables/diff_tables.h"
#include "ui/compare/comparing.h"
#include "ui/panes/table_pane.h"

static const void *subject(const struct app *app)
{
    return comparison_of(app);
}

static bool has_rows(const struct app *app, enum row_kind kind)
{
    return app->comparing && comparison_row_count(comparison_of(app), kind);
}

static enum row_kind shown_kind(const struct app *app)
{
    const struct table_source *source = app->view->argument;
    return diff_row(table_cell(source->tables, NULL, NO_ID)).kind;
}

static uint32_t selected_row(const struct app *app)
{
    return comparing_selected_row(app, shown_kind(app));
}

static void select_row(struct app *app, uint32_t row)
{
    comparing_select_row(app, (struct row_ref){ shown_kind(app), row });
}

/* With nothing at all to list, this is the view that says so. */
static bool has_functions(const struct app *app)
{
    return has_rows(app, ROW_FUNCTION) ||
           (app->comparing && !has_rows(app, ROW_LINE) && !has_rows(app, ROW_OPERATION) &&
            !has_rows(app, ROW_COUNTER));
}

static bool has_lines(const struct app *app)
{
    return has_rows(app, ROW_LINE);
}

static bool has_files(const struct app *app)
{
    return has_rows(app, ROW_FILE);
}

static bool has_operations(const struct app *app)
{
    return has_rows(app, ROW_OPERATION);
}

static bool has_counters(const struct app *app)
{
    return has_rows(app, ROW_COUNTER);
}

const struct view changed_functions_view = {
    ACTION_FUNCTIONS,
    "Functions",
    has_functions,
    &table_pane,
    &(const struct table_source){ &diff_functions_table, 1, subject, selected_row, select_row },
};

const struct view changed_lines_view = {
    ACTION_LINES,
    "Lines",
    has_lines,
    &table_pane,
    &(const struct table_source){ &diff_lines_table, 1, subject, selected_row, select_row },
};

const struct view changed_files_view = {
    ACTION_FILES,
    "Files",
    has_files,
    &table_pane,
    &(const struct table_source){ &diff_files_table, 1, subject, selected_row, select_row },
};

const struct view changed_operations_view = {
    ACTION_OPERATIONS,
    "Operations",
    has_operations,
    &table_pane,
    &(const struct table_source){ &diff_operations_table, 1, subject },
    .hides_source = true,
};

const struct view changed_counters_view = {
    ACTION_COUNTERS,
    "Counters",
    has_counters,
    &table_pane,
    &(const struct table_source){ diff_counter_tables, COUNTER_GROUP_COUNT, subject },
    .hides_source = true,
};
