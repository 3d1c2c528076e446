/* Operations and counters, compared by name. */
#include <math.h>

#include "analysis/operations.h"
#include "compare/measure.h"
#include "tables/diff_columns.h"

/* NULL when the cell's side does not have it. */
static const struct operation *operation_of(struct cell cell)
{
    enum side side = (enum side)detail_of(cell);
    uint32_t id = paired_id(pairing_of(cell), ROW_OPERATION, cell.row, side);
    return id == NO_ID ? NULL : &pairing_of(cell)->sides[side].profile->operations.items[id];
}

static struct value count_of(struct cell cell)
{
    return value_amount(operation_of(cell) ? operation_of(cell)->count : 0, UNIT_COUNT);
}

static struct value mean_duration_of(struct cell cell)
{
    return value_amount(operation_of(cell) ? operation_mean(operation_of(cell)) : NAN,
                        UNIT_SECONDS);
}

static const struct column operation_columns[] = {
    CHANGE_COLUMNS(ROW_OPERATION),
    { "base_mean_s", "Base mean", "The mean time of a run in the base", mean_duration_of,
      KIND_AND(ROW_OPERATION, SIDE_BASE), .drop_order = 6 },
    { "new_mean_s", "New mean", "The mean time of a run now", mean_duration_of,
      KIND_AND(ROW_OPERATION, SIDE_NEW), .drop_order = 5 },
    { "base_count", "Base count", "How often it ran in the base", count_of,
      KIND_AND(ROW_OPERATION, SIDE_BASE), .drop_order = 9 },
    { "new_count", "New count", "How often it runs now", count_of,
      KIND_AND(ROW_OPERATION, SIDE_NEW), .drop_order = 10 },
    FATE_COLUMN(ROW_OPERATION),
    { "name", "Operation", "Name as it was recorded", leading_name_of, ROW_OPERATION,
      .is_searched = true },
};

const struct table diff_operations_table = {
    .name = "operations",
    .title = "Operations",
    .columns = operation_columns,
    .column_count = COUNT(operation_columns),
    .argument = ROW_OPERATION,
    .row_limit = diff_row_limit,
    .tie_break = larger_amount,
};

static bool is_in_group(struct cell cell)
{
    return (int)counter_of_row(pairing_of(cell), cell.row)->group == detail_of(cell);
}

static double least_change(struct cell cell)
{
    struct change change = change_in(cell.subject, diff_row(cell));
    return is_flagged(change.outcome) ? size_of_change(change) : NAN;
}

static char *note_unlisted(struct cell cell)
{
    const struct run_set *sides = pairing_of(cell)->sides;
    double base = sides[SIDE_BASE].profile->counter_summaries[detail_of(cell)].unlisted_at_most;
    double now = sides[SIDE_NEW].profile->counter_summaries[detail_of(cell)].unlisted_at_most;
    if (base == 0 && now == 0)
        return NULL;
    return xasprintf(
        "A count that the VM did not list is unknown: at most %s in the base, and %s now.",
        format_amount(base, UNIT_COUNT).text, format_amount(now, UNIT_COUNT).text);
}

static const struct column counter_columns[] = {
    CHANGE_COLUMNS(ROW_COUNTER),
    { "name", "Name", "Name as the VM printed it", leading_name_of, ROW_COUNTER,
      .is_searched = true },
};

/* clang-format off */
#define COUNTER_TABLE(group, name, title) \
    [group] = { name, title, counter_columns, COUNT(counter_columns), KIND_AND(ROW_COUNTER, group), \
                .row_limit = diff_row_limit, .has_row = is_in_group, .tie_break = larger_amount, \
                .size_when_absent = least_change, .note = note_unlisted }
/* clang-format on */

const struct table diff_counter_tables[COUNTER_GROUP_COUNT] = {
    COUNTER_TABLE(COUNTERS_OPCODES, "opcodes", "Opcodes"),
    COUNTER_TABLE(COUNTERS_OPCODE_PAIRS, "opcode-pairs", "Opcode pairs"),
    COUNTER_TABLE(COUNTERS_FUNCTIONS, "functions", "VM functions"),
    COUNTER_TABLE(COUNTERS_BUILTINS, "builtins", "Built-ins"),
    COUNTER_TABLE(COUNTERS_RETURNS, "returns", "Returns"),
};
