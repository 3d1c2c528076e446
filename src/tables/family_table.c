#include "analysis/analysis.h"
#include "tables/run_tables.h"

static const struct breakdown *breakdown_of(struct cell cell)
{
    return &((const struct analysis *)cell.subject)->breakdown;
}

static const struct family_cost *family_of(struct cell cell)
{
    return &breakdown_of(cell)->families.items[cell.row];
}

static size_t family_count(struct cell cell)
{
    return breakdown_of(cell)->families.count;
}

static struct value amount_of(struct cell cell)
{
    return value_amount(family_of(cell)->amount, breakdown_metric(cell.subject)->unit);
}

static struct value share_of(struct cell cell)
{
    return value_amount(percent_of(family_of(cell)->amount, breakdown_of(cell)->whole),
                        UNIT_PERCENT);
}

static struct value bucket_of(struct cell cell)
{
    return value_bucket(family_of(cell)->bucket);
}

static struct value name_of(struct cell cell)
{
    return value_text(family_of(cell)->family);
}

static const struct column columns[] = {
    { "self", "Self", "The family's cost", amount_of },
    { "share", "%", "That cost as a share of the whole run", share_of },
    { "category", "Bucket", "The kind of cost", bucket_of },
    { "family", "Family", "The library or mechanism within the bucket", name_of },
};

const struct table families_table = {
    .name = "families",
    .title = "Families",
    .columns = columns,
    .column_count = COUNT(columns),
    .row_limit = family_count,
};
