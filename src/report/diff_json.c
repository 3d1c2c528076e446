/* `diff --json`, whose keys are a public contract: see doc/comparing.md. */
#include <math.h>
#include <stdlib.h>

#include "compare/story.h"
#include "report/diff_report.h"
#include "report/json_table.h"
#include "tables/diff_tables.h"

enum { SCHEMA = 1 };

static void put_change(struct json_writer *json, const char *key, struct change change, double unit)
{
    json_begin_row(json, key);
    json_put_number(json, "base", change.amounts[SIDE_BASE] / unit);
    json_put_number(json, "new", change.amounts[SIDE_NEW] / unit);
    json_put_number(json, "change",
                    change.outcome == OUTCOME_UNKNOWN ? NAN : change_of(change) / unit);
    json_put_text(json, "status", outcome_name(change.outcome));
    json_end_object(json);
}

static void put_sides(struct json_writer *json, const struct comparison *comparison)
{
    json_begin_object(json, "sides");
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct analysis *analysis = comparison->analyses[side];
        json_begin_row(json, side_name(side));
        json_put_text(json, "source", analysis->run->name);
        json_put_number(json, "runs", comparison->noise.runs[side]);
        json_put_text(json, "metric", analysis->metric->name);
        json_put_text(json, "unit", unit_name(analysis->metric->unit));
        json_put_text(json, "verdict_id", comparison->findings[side]->verdict.id);
        json_end_object(json);
    }
    json_end_object(json);

    json_begin_object(json, "shares");
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct breakdown *breakdown = &comparison->analyses[side]->breakdown;
        json_put_shares(json, side_name(side), breakdown->scheme, breakdown->buckets,
                        breakdown->whole);
    }
    json_end_object(json);
}

static void put_table(struct json_writer *json, const struct diff_report *report,
                      const struct table *table)
{
    struct listing listing = diff_report_rows(report, table);
    json_put_listing(json, table->name, &listing);
    listing_free(&listing);
}

static void put_leaks(struct json_writer *json, const struct comparison *comparison)
{
    static const char *const statuses[] = { "new", "fixed", "kept" };
    struct listing leaks = list_rows(&diff_leaks_table, comparison, (struct query){ 0 });
    json_begin_object(json, "leaks");
    for (size_t i = 0; i < COUNT(statuses); i++) {
        json_begin_array(json, statuses[i]);
        for (size_t at = 0; at < leaks.rows.count; at++) {
            if (strcmp(leak_status(comparison, leaks.rows.items[at]), statuses[i]) != 0)
                continue;
            json_begin_row(json, NULL);
            json_put_cells(json, &diff_leaks_table, comparison, leaks.rows.items[at]);
            json_end_object(json);
        }
        json_end_array(json);
    }
    json_end_object(json);
    listing_free(&leaks);
}

static void put_remarks(struct json_writer *json, const struct diff_report *report)
{
    const struct comparison *comparison = report->comparison;
    char *rule = describe_noise(&comparison->noise, comparison->unit);
    string_list caveats = list_comparison_caveats(comparison);
    json_put_text(json, "noise_rule", rule);
    json_put_bool(json, "moved_together", comparison->moved_together);
    json_put_texts(json, "caveats", &caveats);
    string_list_free(&caveats);
    free(rule);

    if (!report->gate) {
        json_put_null(json, "gate");
        return;
    }
    json_begin_object(json, "gate");
    json_put_bool(json, "failed", report->gate->reasons.count > 0);
    json_put_texts(json, "reasons", &report->gate->reasons);
    json_end_object(json);
}

void print_json_diff(FILE *out, const struct diff_report *report)
{
    const struct comparison *comparison = report->comparison;
    struct json_writer json = { .out = out };
    json_begin_object(&json, NULL);
    json_put_number(&json, "schema", SCHEMA);
    json_put_text(&json, "unit",
                  comparison->of_shares ? "share_percent" : unit_name(comparison->unit));
    put_change(&json, "total", comparison->total, 1);
    put_change(&json, "peak_memory_mb", comparison->peak_memory, MEGABYTE);
    put_sides(&json, comparison);
    put_table(&json, report, &diff_functions_table);
    put_table(&json, report, &diff_lines_table);
    put_table(&json, report, &diff_files_table);
    put_leaks(&json, comparison);
    put_table(&json, report, &diff_operations_table);
    json_begin_object(&json, "counters");
    for (size_t group = 0; group < COUNTER_GROUP_COUNT; group++)
        put_table(&json, report, &diff_counter_tables[group]);
    json_end_object(&json);
    put_remarks(&json, report);
    json_end_object(&json);
}
