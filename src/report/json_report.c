/* `report --json`, whose keys are a public contract: see doc/json.md. */
#include <math.h>
#include <stdlib.h>

#include "report/json_table.h"
#include "report/report.h"
#include "report/summary.h"
#include "tables/run_tables.h"

enum { SCHEMA = 1 };

static void put_table(struct json_writer *json, const struct report *report,
                      const struct table *table, const struct analysis *analysis)
{
    struct listing listing = report_rows(report, table, analysis);
    json_put_listing(json, table->name, &listing);
    listing_free(&listing);
}

static void put_metrics(struct json_writer *json, const struct analysis *analysis)
{
    json_begin_array(json, "metrics");
    for (metric_id id = 0; id < analysis->profile->metrics.count; id++) {
        const struct metric *metric = &analysis->profile->metrics.items[id];
        json_begin_row(json, NULL);
        json_put_text(json, "name", metric->name);
        json_put_text(json, "unit", unit_name(metric->unit));
        json_put_number(json, "total", metric_total(analysis, id));
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_threads(struct json_writer *json, const struct report *report,
                        const struct analysis *analysis)
{
    struct listing listing = report_rows(report, &threads_table, analysis);
    json_begin_object(json, "threads");
    for (size_t i = 0; i < listing.rows.count; i++) {
        thread_id id = listing.rows.items[i];
        const struct thread *thread = &analysis->profile->threads.items[id];
        const struct thread_cost *cost = &analysis->breakdown.threads[id];
        json_begin_row(json, thread->name);
        json_put_number(json, "samples", cost->amount);
        json_put_shares(json, "shares", analysis->breakdown.scheme, cost->buckets, cost->amount);
        json_put_bool(json, "parked", thread_is_parked(analysis->run->classification, id));
        json_put_text(json, "process", thread->process);
        json_end_object(json);
    }
    json_end_object(json);
    listing_free(&listing);
}

/* A bottleneck has every figure of its line, and the severity of its own resource. */
static void put_bottleneck(struct json_writer *json, const struct line_loads *loads, line_id line)
{
    json_begin_row(json, NULL);
    json_put_text(json, "severity", load_value(loads, line, LOAD_SEVERITY).text);
    json_put_text(json, "recommendation", load_value(loads, line, LOAD_RECOMMENDATION).text);
    for (size_t i = 0; i < lines_table.column_count; i++) {
        const struct column *column = &lines_table.columns[i];
        if (column_is_shown(column, loads->analysis, FOR_PROGRAMS) &&
            strcmp(column->key, "severity") != 0)
            json_put_cell(json, column, loads->analysis, line);
    }
    json_end_object(json);
}

static void put_bottlenecks(struct json_writer *json, const struct report *report,
                            const struct analysis *analysis)
{
    json_begin_object(json, "bottlenecks");
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        struct line_loads loads = { analysis, resource, &report->thresholds, true };
        struct listing listing = { 0 };
        if (report_covers(report, resource))
            listing = report_rows(report, &loads_table, &loads);
        json_begin_array(json, resource_name(resource));
        for (size_t i = 0; i < listing.rows.count; i++)
            put_bottleneck(json, &loads, listing.rows.items[i]);
        json_end_array(json);
        listing_free(&listing);
    }
    json_end_object(json);
}

static void put_overview(struct json_writer *json, const struct analysis *analysis)
{
    const struct recording *recording = &analysis->profile->recording;
    const struct breakdown *breakdown = &analysis->breakdown;
    json_put_text(json, "source", analysis->run->name);
    json_put_text(json, "format", recording->format);
    json_put_text(json, "metric", analysis->metric->name);
    json_put_text(json, "unit", unit_name(analysis->metric->unit));
    json_put_number(json, "total", metric_total(analysis, analysis->scope.metric));
    json_put_number(json, "whole", analysis->tally->whole);
    put_metrics(json, analysis);
    json_put_number(json, "elapsed_s", recording->elapsed);
    json_put_number(json, "peak_memory_mb", recording->peak_memory / MEGABYTE);
    json_put_bool(json, "native_frames", has_native_frames(analysis->profile));
    json_put_shares(json, "shares", breakdown->scheme, breakdown->buckets, breakdown->whole);

    string_list caveats = list_caveats(analysis);
    json_put_texts(json, "caveats", &caveats);
    string_list_free(&caveats);
}

static void put_source(struct json_writer *json, const struct report *report,
                       const struct analysis *analysis)
{
    static const struct table *const tables[] = {
        &families_table, &hotspots_table, &functions_table,  &lines_table,
        &files_table,    &leaks_table,    &operations_table, NULL,
    };
    json_begin_object(json, NULL);
    put_overview(json, analysis);
    put_threads(json, report, analysis);
    for (size_t i = 0; tables[i]; i++)
        put_table(json, report, tables[i], analysis);
    put_bottlenecks(json, report, analysis);
    json_begin_object(json, "counters");
    for (size_t group = 0; group < COUNTER_GROUP_COUNT; group++)
        put_table(json, report, &counter_tables[group], analysis);
    json_end_object(json);
    json_end_object(json);
}

static void put_advice(struct json_writer *json, const struct report *report, size_t index)
{
    const struct advice *advice = &report->findings->advice.items[index];
    const struct analysis *analysis = report->analyses[advice->input];
    json_begin_row(json, NULL);
    json_put_number(json, "rank", (double)index + 1);
    json_put_text(json, "id", advice->id);
    json_put_number(json, "impact", advice->impact);
    json_put_text(json, "confidence", confidence_name(advice->confidence));
    json_put_text(json, "action", advice->action);
    json_put_text(json, "why", advice->why);
    json_put_text(json, "source", analysis->run->name);
    json_put_text(json, "file", profile_path(analysis->profile, advice->place.file));
    json_put_number(json, "line", advice->place.line ? (double)advice->place.line : NAN);
    json_end_object(json);
}

static void put_combined(struct json_writer *json, const struct report *report)
{
    const struct findings *findings = report->findings;
    const struct verdict *verdict = &findings->verdict;
    char *sentence = verdict->id ? verdict_sentence(verdict) : NULL;
    json_begin_object(json, "combined");
    json_put_shares(json, "shares", findings->scheme, findings->shares, 100);
    json_put_text(json, "verdict_id", verdict->id);
    json_put_text(json, "verdict", sentence);
    json_put_text(json, "confidence", verdict->id ? confidence_name(verdict->confidence) : NULL);
    json_begin_array(json, "recommendations");
    for (size_t i = 0; i < findings->advice.count; i++)
        put_advice(json, report, i);
    json_end_array(json);
    json_end_object(json);
    free(sentence);
}

static void put_gate(struct json_writer *json, const struct gate *gate)
{
    if (!gate) {
        json_put_null(json, "gate");
        return;
    }
    json_begin_object(json, "gate");
    json_put_number(json, "limit", gate->limit);
    json_put_number(json, "python_cpu", gate->python_cpu);
    json_put_bool(json, "failed", gate->reasons.count > 0);
    json_put_texts(json, "reasons", &gate->reasons);
    json_end_object(json);
}

void print_json_report(FILE *out, const struct report *report)
{
    struct json_writer json = { .out = out };
    json_begin_object(&json, NULL);
    json_put_number(&json, "schema", SCHEMA);
    json_begin_array(&json, "sources");
    for (size_t i = 0; i < report->count; i++)
        put_source(&json, report, report->analyses[i]);
    json_end_array(&json);
    put_combined(&json, report);
    put_gate(&json, report->gate);
    json_end_object(&json);
}
