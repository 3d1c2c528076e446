/* The views of a single run that are plain tables. */
#include "tables/run_tables.h"
#include "ui/panes/table_pane.h"

static const struct profile *profile_of(const struct app *app)
{
    return app->analysis->profile;
}

static struct place place_in(const struct table *table, const struct app *app, uint32_t row)
{
    return table->place(table_cell(table, app->analysis, row));
}

static bool has_functions(const struct app *app)
{
    return !app->comparing && profile_of(app)->functions.count;
}

static uint32_t selected_function(const struct app *app)
{
    return app->selection.function;
}

const struct view functions_view = {
    ACTION_FUNCTIONS,
    "Functions",
    has_functions,
    &table_pane,
    &(const struct table_source){ &functions_table, 1, analysis_subject, selected_function,
                                  app_select_function },
};

static bool has_lines(const struct app *app)
{
    return !app->comparing && profile_of(app)->lines.count;
}

static uint32_t selected_line(const struct app *app)
{
    return profile_find_line(profile_of(app), app->selection.place.file, app->selection.place.line);
}

static void select_line(struct app *app, uint32_t row)
{
    struct place place = place_in(&lines_table, app, row);
    app_select(app, (struct selection){ place.function, place });
}

const struct view lines_view = {
    ACTION_LINES,
    "Lines",
    has_lines,
    &table_pane,
    &(const struct table_source){ &lines_table, 1, analysis_subject, selected_line, select_line },
};

static bool has_files(const struct app *app)
{
    return !app->comparing && profile_of(app)->files.count;
}

static uint32_t selected_file(const struct app *app)
{
    return app->selection.place.file;
}

static void select_file(struct app *app, uint32_t row)
{
    struct place place = place_in(&files_table, app, row);
    app_select(app, (struct selection){ place.function, place });
}

const struct view files_view = {
    ACTION_FILES,
    "Files",
    has_files,
    &table_pane,
    &(const struct table_source){ &files_table, 1, analysis_subject, selected_file, select_file },
};

static bool has_operations(const struct app *app)
{
    const struct profile *profile = profile_of(app);
    return !app->comparing &&
           (profile->operations.count ||
            profile->functions.count + profile->counters.count + profile->samples.count == 0);
}

const struct view operations_view = {
    ACTION_OPERATIONS,
    "Operations",
    has_operations,
    &table_pane,
    &(const struct table_source){ &operations_table, 1, analysis_subject },
    .hides_source = true,
};

static bool has_counters(const struct app *app)
{
    return !app->comparing && profile_of(app)->counters.count;
}

const struct view counters_view = {
    ACTION_COUNTERS,
    "Counters",
    has_counters,
    &table_pane,
    &(const struct table_source){ counter_tables, COUNTER_GROUP_COUNT, analysis_subject },
    .hides_source = true,
};
