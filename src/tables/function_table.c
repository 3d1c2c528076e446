#include <math.h>

#include "tables/cost_columns.h"
#include "tables/run_cells.h"
#include "tables/run_tables.h"

static const struct function *function_of(struct cell cell)
{
    return &profile_of(cell)->functions.items[cell.row];
}

static struct value name_of(struct cell cell)
{
    return value_text(function_of(cell)->name);
}

static struct value file_of(struct cell cell)
{
    return value_text(profile_path(profile_of(cell), function_of(cell)->file));
}

static struct value line_of(struct cell cell)
{
    return value_integer(function_of(cell)->first_line);
}

static struct value where_of(struct cell cell)
{
    return where_function_is(profile_of(cell), cell.row);
}

static struct value calls_of(struct cell cell)
{
    return value_amount(figure_at(&profile_of(cell)->function_calls, cell.row, NAN), UNIT_COUNT);
}

static bool has_calls(struct cell cell)
{
    return profile_of(cell)->function_calls.count > 0;
}

static struct place place_of(struct cell cell)
{
    return hottest_place_of_function(cell.subject, cell.row);
}

struct value where_function_is(const struct profile *profile, function_id id)
{
    const struct function *function = &profile->functions.items[id];
    const char *path = profile_path(profile, function->file);
    if (!path)
        return value_place(function->module, 0);
    return strcmp(path, "~") == 0 ? value_absent() : value_place(path, function->first_line);
}

static const struct column columns[] = {
    LEADING_COLUMNS(BY_FUNCTION),
    { "calls", "Calls", "Times called", calls_of, .is_available = has_calls, .drop_order = 3 },
    ROLE_COLUMN("time", "Own time", BY_FUNCTION, ROLE_TIME, FOR_PEOPLE, 5),
    ROLE_COLUMN("peak_mb", "The most memory that one execution of a line held", BY_FUNCTION,
                ROLE_PEAK_MEMORY, FOR_ALL, 5),
    ROLE_COLUMN("gpu_s", "Time on the GPU", BY_FUNCTION, ROLE_GPU_TIME, FOR_ALL, 5),
    VERDICT_COLUMNS(BY_FUNCTION),
    { "name", "Function", "Name as the profiler recorded it", name_of, .is_searched = true },
    { "where", "Where", "File and first line", where_of, .audience = FOR_PEOPLE,
      .is_searched = true },
    { "file", "File", NULL, file_of, .audience = FOR_PROGRAMS },
    { "line", "Line", NULL, line_of, .audience = FOR_PROGRAMS },
};

const struct table functions_table = {
    .name = "functions",
    .title = "Functions",
    .columns = columns,
    .column_count = COUNT(columns),
    .argument = BY_FUNCTION,
    .row_limit = cost_row_limit,
    .has_row = has_cost,
    .tie_break = total_cost,
    .place = place_of,
    .explain = explain_bucket,
    .note = note_unplaced_cost,
};
