#include "ui/widgets/columns.h"

#include <limits.h>

#include "report/grid.h"

enum {
    SHORTEST_PAGE = 12,
    GAP = 1,
    TEXT_GAP = 2,
    COMFORTABLE_TEXT_WIDTH = 28,
    FIRST_MINOR_DROP = 5
};

bool shows_whole_path(const struct column *column)
{
    return strcmp(column->key, "file") == 0;
}

bool aligns_right(const struct placed_column *placed)
{
    return value_is_numeric((struct value){ .kind = placed->kind });
}

static void measure_row(struct placed_column *placed, const struct listing *listing, size_t index)
{
    struct value value = column_value(placed->column, listing->subject, grid_row(listing, index));
    struct cell_size size = measure_cell(value, shows_whole_path(placed->column));
    placed->size.natural = larger(placed->size.natural, size.natural);
    placed->size.least = larger(placed->size.least, size.least);
    if (placed->kind == VALUE_ABSENT)
        placed->kind = value.kind;
}

/* By whole pages, so that columns hold still while the cursor moves. */
static struct placed_column measure_column(const struct listing *listing,
                                           const struct column *column, bool is_sorted,
                                           const struct cursor *cursor)
{
    int title_width = width_of(column_title(column, listing->subject)) + is_sorted;
    struct placed_column placed = { column, { title_width, title_width } };
    size_t height = grid_height(listing), page = (size_t)larger(cursor->height, SHORTEST_PAGE);
    size_t first = cursor->top / page * page;
    size_t end = (cursor->top + (size_t)cursor->height + page - 1) / page * page;
    for (size_t i = first; i < height && i < end; i++)
        measure_row(&placed, listing, i);
    if (listing->has_footer)
        measure_row(&placed, listing, height - 1);
    return placed;
}

static int gap_before(const column_plan *plan, size_t index, int gap)
{
    return index == 0                                                                  ? 0
           : aligns_right(&plan->items[index]) || plan->items[index].kind == VALUE_BAR ? gap
                                                                                       : TEXT_GAP;
}

static int plan_width(const column_plan *plan, int gap)
{
    int width = 0;
    for (size_t i = 0; i < plan->count; i++)
        width += gap_before(plan, i, gap) + plan->items[i].width;
    return width;
}

static bool drop_a_column(column_plan *plan, const struct column *sorted, int lowest_order)
{
    size_t victim = plan->count;
    int highest = lowest_order;
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->items[i].column != sorted && plan->items[i].column->drop_order >= highest) {
            highest = plan->items[i].column->drop_order;
            victim = i;
        }
    }
    if (victim == plan->count)
        return false;
    plan->count--;
    memmove(&plan->items[victim], &plan->items[victim + 1],
            (plan->count - victim) * sizeof *plan->items);
    return true;
}

/* A place is the last thing cut. */
static void narrow_columns(column_plan *plan, int excess)
{
    static const enum value_kind order[] = { VALUE_TEXT, VALUE_PLACE };
    for (size_t pass = 0; pass < COUNT(order); pass++) {
        for (size_t i = plan->count; i-- > 0 && excess > 0;) {
            struct placed_column *placed = &plan->items[i];
            int cut =
                placed->kind == order[pass] ? larger(smaller(excess, placed->width - 8), 0) : 0;
            placed->width -= cut;
            excess -= cut;
        }
    }
}

/* One column at a time, so that they share what there is. Gives what is left. */
static int widen_columns(column_plan *plan, int spare, int most, bool only_text)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (struct placed_column *placed = plan->items; placed < plan->items + plan->count;
             placed++) {
            if (spare > 0 && placed->width < smaller(placed->size.natural, most) &&
                (!only_text || placed->kind == VALUE_TEXT)) {
                placed->width++;
                spare--;
                grew = true;
            }
        }
    }
    return spare;
}

static int shortfall_of_text(const column_plan *plan)
{
    int shortfall = 0;
    for (size_t i = 0; i < plan->count; i++)
        if (plan->items[i].kind == VALUE_TEXT && plan->items[i].column->drop_order == 0)
            shortfall += larger(smaller(plan->items[i].size.natural, COMFORTABLE_TEXT_WIDTH) -
                                    plan->items[i].width,
                                0);
    return shortfall;
}

column_plan plan_columns(const struct listing *listing, const struct column *sorted,
                         const struct cursor *cursor, int width)
{
    column_plan plan = { 0 };
    for (size_t i = 0; i < listing->table->column_count; i++) {
        const struct column *column = &listing->table->columns[i];
        if (!column_is_shown(column, listing->subject, FOR_PEOPLE))
            continue;
        struct placed_column placed = measure_column(listing, column, column == sorted, cursor);
        placed.width = placed.size.least;
        if (placed.kind != VALUE_ABSENT || column == sorted || listing->rows.count == 0)
            ARRAY_PUSH(plan, placed);
    }
    /* The minor columns also give way to a readable name. */
    while (plan_width(&plan, TEXT_GAP) + shortfall_of_text(&plan) > width &&
           drop_a_column(&plan, sorted, FIRST_MINOR_DROP))
        continue;
    while (plan_width(&plan, GAP) > width && drop_a_column(&plan, sorted, 1))
        continue;
    narrow_columns(&plan, plan_width(&plan, GAP) - width);
    int gap = plan_width(&plan, TEXT_GAP) + shortfall_of_text(&plan) <= width ? TEXT_GAP : GAP;
    widen_columns(&plan, width - plan_width(&plan, gap), COMFORTABLE_TEXT_WIDTH, true);
    widen_columns(&plan, width - plan_width(&plan, gap), INT_MAX, false);

    int x = 0;
    for (size_t i = 0; i < plan.count; i++) {
        plan.items[i].x = x + gap_before(&plan, i, gap);
        x = plan.items[i].x + plan.items[i].width;
    }
    return plan;
}
