#include <math.h>

#include "analysis/analysis.h"
#include "tables/run_cells.h"
#include "tables/run_tables.h"

static const struct hotspot *hotspot_of(struct cell cell)
{
    return &analysis_of(cell)->breakdown.hotspots.items[cell.row];
}

static size_t hotspot_count(struct cell cell)
{
    return analysis_of(cell)->breakdown.hotspots.count;
}

static struct value self_of(struct cell cell)
{
    return value_amount(hotspot_of(cell)->amount, breakdown_metric(cell.subject)->unit);
}

static const char *self_title(struct cell cell)
{
    return title_of_metric(breakdown_metric(cell.subject));
}

static struct value share_of(struct cell cell)
{
    return value_amount(percent_of(hotspot_of(cell)->amount, analysis_of(cell)->breakdown.whole),
                        UNIT_PERCENT);
}

static struct value calls_of(struct cell cell)
{
    const figures *calls = &analysis_of(cell)->profile->function_calls;
    return value_amount(figure_at(calls, hotspot_of(cell)->function, NAN), UNIT_COUNT);
}

static bool has_calls(struct cell cell)
{
    return analysis_of(cell)->profile->function_calls.count > 0;
}

static struct value bucket_of(struct cell cell)
{
    return value_bucket(hotspot_of(cell)->placement.bucket);
}

static struct value family_of(struct cell cell)
{
    return with_tone(value_text(hotspot_of(cell)->placement.family), TONE_QUIET);
}

static struct value label_of(struct cell cell)
{
    return value_text(
        profile_function_name(analysis_of(cell)->profile, hotspot_of(cell)->function));
}

static struct value where_of(struct cell cell)
{
    return where_function_is(analysis_of(cell)->profile, hotspot_of(cell)->function);
}

static struct value file_of(struct cell cell)
{
    return value_text(where_of(cell).text);
}

static struct place place_of(struct cell cell)
{
    return hottest_place_of_function(cell.subject, hotspot_of(cell)->function);
}

static const struct column columns[] = {
    { "self", "Self", "Its cost in this bucket, native code under it included", self_of,
      .title_for = self_title },
    { "share", "%", "That cost as a share of the whole run", share_of },
    { "ncalls", "Calls", "Times called", calls_of, .is_available = has_calls, .drop_order = 2 },
    { "category", "Bucket", "The kind of cost", bucket_of, .drop_order = 1 },
    { "family", "Family", "The library or mechanism within the bucket", family_of,
      .drop_order = 3 },
    { "label", "Function", "The innermost Python function", label_of, .is_searched = true },
    { "where", "Where", "File and first line", where_of, .audience = FOR_PEOPLE,
      .is_searched = true },
    { "file", "File", NULL, file_of, .audience = FOR_PROGRAMS },
};

const struct table hotspots_table = {
    .name = "hotspots",
    .title = "Hotspots",
    .columns = columns,
    .column_count = COUNT(columns),
    .row_limit = hotspot_count,
    .place = place_of,
};
