#include "tables/memory_table.h"

#include <math.h>

#include "analysis/timeline.h"
#include "tables/cost_columns.h"
#include "tables/run_cells.h"
#include "tables/run_tables.h"

static const enum role memory_roles[] = { ROLE_PEAK_MEMORY, ROLE_LIVE_MEMORY, ROLE_ALLOCATED,
                                          ROLE_COPIED, ROLE_GPU_MEMORY };

enum role leading_memory_role(const struct analysis *analysis)
{
    enum role leading = ROLE_COUNT;
    for (size_t i = COUNT(memory_roles); i-- > 0;) {
        if (memory_roles[i] == analysis->metric->role)
            return memory_roles[i];
        if (analysis->by_role[memory_roles[i]])
            leading = memory_roles[i];
    }
    return leading;
}

static struct cell leading_cell(struct cell cell)
{
    cell.argument = GRAIN_AND_ROLE(BY_LINE, (int)leading_memory_role(cell.subject));
    return cell;
}

static struct value leading_of(struct cell cell)
{
    return role_figure_of(leading_cell(cell));
}

static const char *leading_title(struct cell cell)
{
    return role_title(leading_cell(cell));
}

static bool is_leading(struct cell cell)
{
    return cell.argument == leading_cell(cell).argument;
}

static struct value python_share_of(struct cell cell)
{
    double allocated = line_figure(cell.subject, cell.row, ROLE_ALLOCATED);
    double python = line_figure(cell.subject, cell.row, ROLE_PYTHON_ALLOCATED);
    return value_amount(allocated > 0 ? percent_of(python, allocated) : NAN, UNIT_PERCENT);
}

static struct value sparkline_of(struct cell cell)
{
    double levels[CHART_COLUMNS];
    timeline_levels(timeline_of(profile_of(cell), cell.row), timeline_span(profile_of(cell)), false,
                    levels, CHART_COLUMNS);
    return value_chart(levels);
}

static struct value leak_of(struct cell cell)
{
    const struct leak *leak = profile_leak_at(profile_of(cell), cell.row);
    return with_tone(value_amount(leak ? 100 * leak->likelihood : NAN, UNIT_PERCENT), TONE_HIGH);
}

static struct place place_of(struct cell cell)
{
    return lines_table.place(cell);
}

static struct value where_of(struct cell cell)
{
    struct place place = place_of(cell);
    return value_place(profile_path(profile_of(cell), place.file), place.line);
}

static struct value function_of(struct cell cell)
{
    return value_text(profile_function_name(profile_of(cell), place_of(cell).function));
}

static bool uses_memory(struct cell cell)
{
    for (size_t i = 0; i < COUNT(memory_roles); i++)
        if (fabs(line_figure(cell.subject, cell.row, memory_roles[i])) > 0)
            return true;
    return profile_leak_at(profile_of(cell), cell.row) != NULL;
}

static char *note_of(struct cell cell)
{
    const struct analysis *analysis = cell.subject;
    enum role role = leading_memory_role(analysis);
    const struct tally *tally = analysis->by_role[role];
    if (roles[role].takes_maximum || percent_of(tally->on_no_line, tally->whole) < 1)
        return NULL;
    return xasprintf("%s is on no line", format_amount(tally->on_no_line, UNIT_BYTES).text);
}

/* clang-format off */
#define MEMORY_COLUMN(key, help, role, order) \
    { key, NULL, help, role_figure_of, GRAIN_AND_ROLE(BY_LINE, role), FOR_ALL, has_role, \
      role_title, order, .is_redundant = is_leading }
/* clang-format on */

static const struct column columns[] = {
    { "self", "Memory", "What the lines are ranked by", leading_of, .title_for = leading_title },
    MEMORY_COLUMN("peak_mb", "The most that one execution of the line held", ROLE_PEAK_MEMORY, 1),
    MEMORY_COLUMN("in_use_mb", "Bytes still in use when the profile was taken", ROLE_LIVE_MEMORY,
                  1),
    MEMORY_COLUMN("alloc_mb", "Bytes allocated over the run, frees ignored", ROLE_ALLOCATED, 1),
    MEMORY_COLUMN("alloc_count", "How many allocations were seen", ROLE_ALLOCATIONS, 7),
    { "python_percent", "Python", "The share that came from Python's allocator; the rest is native",
      python_share_of, GRAIN_AND_ROLE(BY_LINE, ROLE_PYTHON_ALLOCATED), .is_available = has_role,
      .drop_order = 4 },
    MEMORY_COLUMN("copied_mb", "Bytes copied over the run", ROLE_COPIED, 3),
    MEMORY_COLUMN("gpu_memory_mb", "GPU memory in use while the line ran", ROLE_GPU_MEMORY, 2),
    { "leak", "Leak", "How sure the profiler is that the line leaks", leak_of },
    { "timeline", "When", "The process's footprint at the moments when the line allocated",
      sparkline_of, .audience = FOR_PEOPLE, .drop_order = 2 },
    { "where", "Where", "File and line", where_of, .is_searched = true },
    { "function", "Function", "The function that ran it", function_of, .drop_order = 5,
      .is_searched = true },
};

const struct table memory_table = {
    .name = "memory",
    .title = "Memory",
    .columns = columns,
    .column_count = COUNT(columns),
    .argument = BY_LINE,
    .row_limit = cost_row_limit,
    .has_row = uses_memory,
    .place = place_of,
    .note = note_of,
};
