#include "tables/cost_columns.h"
#include "tables/run_cells.h"
#include "tables/run_tables.h"

static struct place place_of(struct cell cell)
{
    const struct analysis *analysis = cell.subject;
    struct place place = place_of_line(analysis->profile, cell.row);
    uint32_t charge = analysis->breakdown.line_charges[cell.row];
    if (charge != NO_ID) /* a line can run as several functions: a lambda and its maker */
        place.function = analysis->breakdown.charges.items[charge].function;
    return place;
}

static const struct line *line_of(struct cell cell)
{
    return &analysis_of(cell)->profile->lines.items[cell.row];
}

static struct value file_of(struct cell cell)
{
    return value_text(profile_path(analysis_of(cell)->profile, line_of(cell)->file));
}

static struct value number_of(struct cell cell)
{
    return value_integer(line_of(cell)->number);
}

static struct value where_of(struct cell cell)
{
    return value_place(file_of(cell).text, line_of(cell)->number);
}

static struct value function_of(struct cell cell)
{
    return value_text(profile_function_name(analysis_of(cell)->profile, place_of(cell).function));
}

static struct value code_of(struct cell cell)
{
    return value_text(
        sources_quote(analysis_of(cell)->run->sources, line_of(cell)->file, line_of(cell)->number));
}

static struct value gpu_percent_of(struct cell cell)
{
    double percent = line_gpu_percent(cell.subject, cell.row);
    return with_tone(value_amount(percent, UNIT_PERCENT), percent == 0 ? TONE_QUIET : TONE_PLAIN);
}

static const struct column columns[] = {
    LEADING_COLUMNS(BY_LINE),
    ROLE_COLUMN("time", "Own time", BY_LINE, ROLE_TIME, FOR_PEOPLE, 5),
    ROLE_COLUMN("hits", "Times the line ran", BY_LINE, ROLE_HITS, FOR_ALL, 3),
    TIME_PERCENT_COLUMN("cpu_percent", BY_LINE, ROLE_TIME),
    TIME_PERCENT_COLUMN("python_percent", BY_LINE, ROLE_PYTHON_TIME),
    TIME_PERCENT_COLUMN("native_percent", BY_LINE, ROLE_NATIVE_TIME),
    TIME_PERCENT_COLUMN("system_percent", BY_LINE, ROLE_SYSTEM_TIME),
    ROLE_COLUMN("peak_mb", "The most memory that one execution of the line held", BY_LINE,
                ROLE_PEAK_MEMORY, FOR_ALL, 3),
    ROLE_COLUMN("average_mb", NULL, BY_LINE, ROLE_AVERAGE_MEMORY, FOR_PROGRAMS, 0),
    ROLE_COLUMN("alloc_mb", "Bytes allocated over the run, frees ignored", BY_LINE, ROLE_ALLOCATED,
                FOR_ALL, 9),
    ROLE_COLUMN("alloc_count", NULL, BY_LINE, ROLE_ALLOCATIONS, FOR_PROGRAMS, 0),
    { "gpu_percent", "GPU %",
      "How busy the GPU was on this line; in a trace, its share of GPU time", gpu_percent_of,
      .is_available = has_gpu, .drop_order = 3 },
    ROLE_COLUMN("gpu_memory_mb", "GPU memory in use while the line ran", BY_LINE, ROLE_GPU_MEMORY,
                FOR_ALL, 7),
    VERDICT_COLUMNS(BY_LINE),
    { "where", "Where", "File and line", where_of, .audience = FOR_PEOPLE, .is_searched = true },
    { "function", "Function", "The function that ran it", function_of, .drop_order = 2,
      .is_searched = true },
    { "file", "File", NULL, file_of, .audience = FOR_PROGRAMS },
    { "line", "Line", NULL, number_of, .audience = FOR_PROGRAMS },
    { "code", "Code", NULL, code_of, .audience = FOR_PROGRAMS },
};

const struct table lines_table = {
    .name = "lines",
    .title = "Lines",
    .columns = columns,
    .column_count = COUNT(columns),
    .argument = BY_LINE,
    .row_limit = cost_row_limit,
    .has_row = has_cost,
    .tie_break = total_cost,
    .place = place_of,
    .explain = explain_bucket,
    .note = note_unplaced_cost,
};
