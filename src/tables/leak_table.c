#include "analysis/analysis.h"
#include "tables/run_cells.h"
#include "tables/run_tables.h"

static const struct leak *leak_of(struct cell cell)
{
    return &analysis_of(cell)->profile->leaks.items[cell.row];
}

static size_t leak_count(struct cell cell)
{
    return analysis_of(cell)->profile->leaks.count;
}

static struct place place_of(struct cell cell)
{
    return place_of_line(analysis_of(cell)->profile, leak_of(cell)->line);
}

static struct value allocated_of(struct cell cell)
{
    return value_amount(line_figure(cell.subject, leak_of(cell)->line, ROLE_ALLOCATED), UNIT_BYTES);
}

static struct value likelihood_of(struct cell cell)
{
    return value_amount(leak_of(cell)->likelihood, UNIT_COUNT);
}

static struct value likelihood_percent_of(struct cell cell)
{
    return with_tone(value_amount(100 * leak_of(cell)->likelihood, UNIT_PERCENT), TONE_HIGH);
}

static struct value velocity_of(struct cell cell)
{
    return value_amount(leak_of(cell)->velocity / MEGABYTE, UNIT_COUNT);
}

static struct value file_of(struct cell cell)
{
    return value_text(profile_path(analysis_of(cell)->profile, place_of(cell).file));
}

static struct value line_of(struct cell cell)
{
    return value_integer(place_of(cell).line);
}

static struct value where_of(struct cell cell)
{
    return value_place(file_of(cell).text, place_of(cell).line);
}

static struct value function_of(struct cell cell)
{
    return value_text(profile_function_name(analysis_of(cell)->profile, place_of(cell).function));
}

/* People are not shown Scalene's velocity, which is not the rate of the leak. */
static const struct column columns[] = {
    { "alloc_mb", "Allocated", "Bytes that the line allocated over the run", allocated_of },
    { "likely", "Likely", "How sure the profiler is that it leaks", likelihood_percent_of,
      .audience = FOR_PEOPLE },
    { "where", "Where", "File and line", where_of, .audience = FOR_PEOPLE, .is_searched = true },
    { "function", "Function", "The function that ran it", function_of, .drop_order = 1,
      .is_searched = true },
    { "file", "File", NULL, file_of, .audience = FOR_PROGRAMS },
    { "line", "Line", NULL, line_of, .audience = FOR_PROGRAMS },
    { "likelihood", "Likelihood", NULL, likelihood_of, .audience = FOR_PROGRAMS },
    { "velocity_mb_s", "Velocity", NULL, velocity_of, .audience = FOR_PROGRAMS },
};

const struct table leaks_table = {
    .name = "leaks",
    .title = "Likely leaks",
    .columns = columns,
    .column_count = COUNT(columns),
    .row_limit = leak_count,
    .place = place_of,
};
