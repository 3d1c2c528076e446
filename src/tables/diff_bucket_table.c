/* Both runs' buckets. */
#include <math.h>

#include "tables/diff_columns.h"

static const struct analysis *analysis_of(struct cell cell, enum side side)
{
    return ((const struct comparison *)cell.subject)->analyses[side];
}

static size_t bucket_count(struct cell cell)
{
    (void)cell;
    return BUCKET_COUNT;
}

static double bucket_amount(struct cell cell, enum side side)
{
    return analysis_of(cell, side)->breakdown.buckets[cell.row];
}

static double larger_bucket(struct cell cell)
{
    return fmax(bucket_amount(cell, SIDE_BASE), bucket_amount(cell, SIDE_NEW));
}

static bool has_cost(struct cell cell)
{
    return larger_bucket(cell) > 0;
}

static struct value bucket_of(struct cell cell)
{
    return value_bucket((enum bucket)cell.row);
}

static struct value amount_of(struct cell cell)
{
    enum side side = (enum side)cell.argument;
    return value_amount(bucket_amount(cell, side), breakdown_metric(analysis_of(cell, side))->unit);
}

static struct value share_of(struct cell cell)
{
    enum side side = (enum side)cell.argument;
    return with_tone(value_amount(percent_of(bucket_amount(cell, side),
                                             analysis_of(cell, side)->breakdown.whole),
                                  UNIT_PERCENT),
                     TONE_QUIET);
}

static struct value bar_of(struct cell cell)
{
    return value_bar(
        bucket_bar_length(cell.subject, (enum bucket)cell.row, (enum side)cell.argument),
        (enum bucket)cell.row);
}

static struct value bucket_change_of(struct cell cell)
{
    struct change change = compare_buckets(cell.subject, (enum bucket)cell.row);
    const struct metric *metric = breakdown_metric(analysis_of(cell, SIDE_NEW));
    return with_tone(value_change(change_of(change), metric->unit),
                     tone_of_outcome(change.outcome));
}

static const struct column columns[] = {
    { "category", "Bucket", "The kind of cost", bucket_of },
    { "base", "Base", "Its cost in the base run", amount_of, SIDE_BASE },
    { "base_share", "%", "As a share of the base run", share_of, SIDE_BASE, .drop_order = 3 },
    { "base_bar", "", NULL, bar_of, SIDE_BASE, FOR_PEOPLE, .drop_order = 1 },
    { "new", "New", "Its cost in the new run", amount_of, SIDE_NEW },
    { "new_share", "%", "As a share of the new run", share_of, SIDE_NEW, .drop_order = 4 },
    { "new_bar", "", NULL, bar_of, SIDE_NEW, FOR_PEOPLE, .drop_order = 2 },
    { "change", "Change", "The new amount less the base", bucket_change_of, .sorts_by_size = true },
};

const struct table diff_buckets_table = {
    .name = "shares",
    .title = "Buckets",
    .columns = columns,
    .column_count = COUNT(columns),
    .row_limit = bucket_count,
    .has_row = has_cost,
};
