#include "report/share_table.h"

#include "analysis/analysis.h"

static const struct breakdown *breakdown_of(struct cell cell)
{
    return &((const struct analysis *)cell.subject)->breakdown;
}

static size_t bucket_count(struct cell cell)
{
    (void)cell;
    return BUCKET_COUNT;
}

static bool is_in_scheme(struct cell cell)
{
    return buckets[cell.row].scheme == breakdown_of(cell)->scheme;
}

static struct value amount_of(struct cell cell)
{
    return value_amount(breakdown_of(cell)->buckets[cell.row],
                        breakdown_metric(cell.subject)->unit);
}

static struct value share_of(struct cell cell)
{
    return value_amount(percent_of(amount_of(cell).number, breakdown_of(cell)->whole),
                        UNIT_PERCENT);
}

static struct value bucket_of(struct cell cell)
{
    return value_bucket((enum bucket)cell.row);
}

static const struct column columns[] = {
    { "self", "Self", "The bucket's cost", amount_of },
    { "share", "%", "That cost as a share of the whole run", share_of },
    { "category", "Bucket", "The kind of cost", bucket_of },
};

const struct table shares_table = {
    .name = "shares",
    .title = "Shares",
    .columns = columns,
    .column_count = COUNT(columns),
    .row_limit = bucket_count,
    .has_row = is_in_scheme,
};
