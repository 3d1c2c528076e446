/* Functions, lines, files and leaks, compared. */
#include <math.h>

#include "compare/story.h"
#include "tables/diff_columns.h"

static bool has_totals(struct cell cell)
{
    const struct comparison *comparison = cell.subject;
    return comparison->analyses[SIDE_BASE]->tally->has_totals &&
           comparison->analyses[SIDE_NEW]->tally->has_totals;
}

static struct value total_change_of(struct cell cell)
{
    const struct comparison *comparison = cell.subject;
    struct change change = compare_totals(comparison, ROW_FUNCTION, cell.row);
    return with_tone(value_change(change_of(change), comparison->unit),
                     tone_of_outcome(change.outcome));
}

static bool has_calls(struct cell cell)
{
    const struct run_set *sides = pairing_of(cell)->sides;
    return sides[SIDE_BASE].profile->function_calls.count &&
           sides[SIDE_NEW].profile->function_calls.count;
}

static struct value calls_change_of(struct cell cell)
{
    double calls[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++)
        calls[side] = figure_at(&pairing_of(cell)->sides[side].profile->function_calls,
                                paired_id(pairing_of(cell), ROW_FUNCTION, cell.row, side), 0);
    double change = calls[SIDE_NEW] - calls[SIDE_BASE];
    return with_tone(value_change(change, UNIT_COUNT), change == 0 ? TONE_QUIET : TONE_PLAIN);
}

static const struct column function_columns[] = {
    CHANGE_COLUMNS(ROW_FUNCTION),
    { "total_change", "With callees", "The change in its cost including what it calls",
      total_change_of, .is_available = has_totals, .drop_order = 7, .sorts_by_size = true },
    { "calls_change", "Calls", "The change in how often it is called", calls_change_of,
      .is_available = has_calls, .drop_order = 9, .sorts_by_size = true },
    FATE_COLUMN(ROW_FUNCTION),
    { "function", "Function", "Name as the profiler recorded it", leading_name_of, ROW_FUNCTION,
      FOR_PEOPLE, .is_searched = true },
    { "where", "Where", "File and first line", leading_place_of, ROW_FUNCTION, FOR_PEOPLE,
      .is_searched = true },
    SIDE_COLUMNS("name", side_name_of, ROW_FUNCTION),
    SIDE_COLUMNS("file", side_file_of, ROW_FUNCTION),
    SIDE_COLUMNS("line", side_line_of, ROW_FUNCTION),
};

static struct value former_line_of(struct cell cell)
{
    uint32_t base = paired_place(pairing_of(cell), ROW_LINE, cell.row, SIDE_BASE).line;
    uint32_t now = paired_place(pairing_of(cell), ROW_LINE, cell.row, SIDE_NEW).line;
    return with_tone(value_integer(now && now != base ? base : 0), TONE_QUIET);
}

static const struct column line_columns[] = {
    CHANGE_COLUMNS(ROW_LINE),
    FATE_COLUMN(ROW_LINE),
    { "where", "Where", "File and line; of the base run for a line that is gone", leading_place_of,
      ROW_LINE, FOR_PEOPLE, .is_searched = true },
    { "was", "Was", "Its number in the base run, if it has moved", former_line_of, ROW_LINE,
      FOR_PEOPLE, .drop_order = 7 },
    { "function", "Function", "The function that it is in", leading_name_of, ROW_LINE,
      .is_searched = true, .drop_order = 9 },
    SIDE_COLUMNS("file", side_file_of, ROW_LINE),
    SIDE_COLUMNS("line", side_line_of, ROW_LINE),
    { "code", "Code", "The line's text", leading_code_of, ROW_LINE, .is_searched = true,
      .drop_order = 5 },
};

static const struct column file_columns[] = {
    CHANGE_COLUMNS(ROW_FILE),
    FATE_COLUMN(ROW_FILE),
    { "where", "File", "Path as the profiler recorded it", leading_place_of, ROW_FILE, FOR_PEOPLE,
      .is_searched = true },
    SIDE_COLUMNS("file", side_file_of, ROW_FILE),
};

/* clang-format off */
#define CODE_TABLE(name, title, columns, kind) \
    { name, title, columns, COUNT(columns), kind, .row_limit = diff_row_limit, \
      .has_row = has_cost_on_a_side, .tie_break = larger_amount, .place = diff_place, \
      .explain = explain_fate, .note = note_shares }
/* clang-format on */

const struct table diff_functions_table =
    CODE_TABLE("functions", "Functions", function_columns, ROW_FUNCTION);
const struct table diff_lines_table = CODE_TABLE("lines", "Lines", line_columns, ROW_LINE);
const struct table diff_files_table = CODE_TABLE("files", "Files", file_columns, ROW_FILE);

static bool knows_leaks(struct cell cell)
{
    return ((const struct comparison *)cell.subject)->knows_leaks;
}

static struct value leak_status_of(struct cell cell)
{
    enum fate fate = paired_fate(pairing_of(cell), ROW_LEAK, cell.row);
    int rank = fate == FATE_NEW ? 2 : fate == FATE_GONE ? 0 : 1;
    static const enum tone tones[] = { TONE_BETTER, TONE_MEDIUM, TONE_WORSE };
    return with_tone(value_grade(leak_status(cell.subject, cell.row), rank), tones[rank]);
}

static const struct leak *leak_of(struct cell cell, enum side side)
{
    const struct pairing *pairing = pairing_of(cell);
    return &pairing->sides[side].profile->leaks.items[paired_id(pairing, ROW_LEAK, cell.row, side)];
}

static enum side leak_side(struct cell cell)
{
    return leading_side(pairing_of(cell), ROW_LEAK, cell.row);
}

static struct value likelihood_of(struct cell cell)
{
    return value_amount(leak_of(cell, leak_side(cell))->likelihood, UNIT_COUNT);
}

static struct value sureness_of(struct cell cell)
{
    return value_amount(100 * likelihood_of(cell).number, UNIT_PERCENT);
}

static struct value allocated_of(struct cell cell)
{
    const struct comparison *comparison = cell.subject;
    enum side side = leak_side(cell);
    return value_amount(
        line_figure(comparison->analyses[side], leak_of(cell, side)->line, ROLE_ALLOCATED),
        UNIT_BYTES);
}

/* A fixed leak is named by where it was, should the line be gone. */
static struct value leak_file_of(struct cell cell)
{
    return value_text(leading_place_of(cell).text);
}

static struct value leak_line_of(struct cell cell)
{
    return value_integer((uint32_t)leading_place_of(cell).number);
}

static const struct column leak_columns[] = {
    { "status", "Leak", "Whether it is new, kept or fixed", leak_status_of, ROW_LEAK },
    { "sure", "Sure", "How likely it is to be a leak", sureness_of, ROW_LEAK, FOR_PEOPLE,
      .drop_order = 2 },
    { "likelihood", NULL, NULL, likelihood_of, ROW_LEAK, FOR_PROGRAMS },
    { "alloc_mb", "Allocated", "What the line allocated in the whole run", allocated_of, ROW_LEAK,
      .drop_order = 1 },
    { "where", "Where", "File and line", leading_place_of, ROW_LEAK, FOR_PEOPLE,
      .is_searched = true },
    { "file", NULL, NULL, leak_file_of, ROW_LEAK, FOR_PROGRAMS },
    { "line", NULL, NULL, leak_line_of, ROW_LEAK, FOR_PROGRAMS },
    { "base_file", NULL, NULL, side_file_of, KIND_AND(ROW_LEAK, SIDE_BASE), FOR_PROGRAMS },
    { "base_line", NULL, NULL, side_line_of, KIND_AND(ROW_LEAK, SIDE_BASE), FOR_PROGRAMS },
    { "code", "Code", "The line's text", leading_code_of, ROW_LEAK, .is_searched = true,
      .drop_order = 3 },
};

const struct table diff_leaks_table = {
    .name = "leaks",
    .title = "Leaks",
    .columns = leak_columns,
    .column_count = COUNT(leak_columns),
    .argument = ROW_LEAK,
    .row_limit = diff_row_limit,
    .has_row = knows_leaks,
    .place = diff_place,
};
