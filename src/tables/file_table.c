#include <math.h>

#include "tables/cost_columns.h"
#include "tables/run_cells.h"
#include "tables/run_tables.h"

static struct value path_of(struct cell cell)
{
    return value_place(profile_path(analysis_of(cell)->profile, cell.row), 0);
}

static struct value line_count_of(struct cell cell)
{
    return value_amount(analysis_of(cell)->costly_line_counts[cell.row], UNIT_COUNT);
}

static bool has_lines(struct cell cell)
{
    return analysis_of(cell)->tally->has_lines;
}

static struct value gpu_percent_of(struct cell cell)
{
    const struct tally *stated = analysis_of(cell)->by_role[ROLE_GPU_PERCENT];
    const struct tally *time = analysis_of(cell)->by_role[ROLE_GPU_TIME];
    if (stated)
        return value_amount(stated->files[cell.row].self, UNIT_PERCENT);
    struct cost cost = time->files[cell.row];
    return value_amount(percent_of(fmax(cost.self, cost.total), time->whole), UNIT_PERCENT);
}

static struct place place_of(struct cell cell)
{
    return hottest_place_of_file(cell.subject, cell.row);
}

static const struct column columns[] = {
    LEADING_COLUMNS(BY_FILE),
    ROLE_COLUMN("time", "Own time", BY_FILE, ROLE_TIME, FOR_PEOPLE, 5),
    TIME_PERCENT_COLUMN("cpu_percent", BY_FILE, ROLE_TIME),
    ROLE_COLUMN("peak_mb", "The largest peak of any of its lines", BY_FILE, ROLE_PEAK_MEMORY,
                FOR_ALL, 3),
    { "gpu_percent", "GPU %", "The highest of its lines; in a trace, its share of GPU time",
      gpu_percent_of, .is_available = has_gpu, .drop_order = 3 },
    { "line_count", "Lines", "How many of its lines have a cost", line_count_of,
      .is_available = has_lines, .drop_order = 5 },
    VERDICT_COLUMNS(BY_FILE),
    { "file", "File", "Path as the profiler recorded it", path_of, .is_searched = true },
};

const struct table files_table = {
    .name = "files",
    .title = "Files",
    .columns = columns,
    .column_count = COUNT(columns),
    .argument = BY_FILE,
    .row_limit = cost_row_limit,
    .has_row = has_cost,
    .tie_break = total_cost,
    .place = place_of,
    .explain = explain_bucket,
    .note = note_unplaced_cost,
};
