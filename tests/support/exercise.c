#include "support/exercise.h"

#include <cJSON.h>
#include <stdlib.h>

#include "base/text.h"
#include "readers/load.h"
#include "report/csv.h"
#include "report/diff_report.h"
#include "report/report.h"
#include "writers/writer.h"

enum { TOP_ROWS = 5, PAGE_WIDTH = 80 };

struct output {
    FILE *stream;
    char *bytes;
    size_t length;
};

static void require(bool holds, const char *what, const char *evidence)
{
    if (holds)
        return;
    fprintf(stderr, "%s:\n%s\n", what, evidence);
    abort();
}

static void output_open(struct output *output)
{
    output->stream = open_memstream(&output->bytes, &output->length);
    if (!output->stream)
        out_of_memory();
}

static void output_close(struct output *output)
{
    fclose(output->stream);
    free(output->bytes);
}

static struct span written(struct output *output)
{
    fflush(output->stream);
    return (struct span){ output->bytes, output->length };
}

static void close_as_text(struct output *output)
{
    for (struct span rest = written(output); rest.length;) {
        bool is_ascii = (unsigned char)rest.start[0] < 0x80;
        size_t before = rest.length;
        uint32_t character = text_next(&rest);
        require(is_ascii || before - rest.length > 1, "not UTF-8", output->bytes);
        require(character == '\n' || character == '\r' ||
                    text_safe_character(character) == character,
                "a control character was printed", output->bytes);
    }
    output_close(output);
}

static void close_as_json(struct output *output)
{
    cJSON *document = cJSON_ParseWithOpts(written(output).start, NULL, true);
    require(document != NULL, "not JSON", output->bytes);
    cJSON_Delete(document);
    close_as_text(output);
}

static void print_tables(FILE *out, const struct report *report)
{
    const struct analysis *analysis = report->analyses[0];
    const struct table *table;
    for (size_t i = 0; (table = report_table(i)); i++) {
        if (table_is_empty(table, analysis))
            continue;
        struct csv_part part = { "input", analysis->metric->unit,
                                 report_rows(report, table, analysis) };
        print_csv(out, &part, 1);
        listing_free(&part.listing);
    }
}

static void report_on(const struct run *run, struct scope scope)
{
    struct analysis *analysis = analysis_new(run, scope);
    const struct analysis *analyses[] = { analysis };
    struct findings *findings = findings_new(analyses, 1);
    struct report report = {
        .analyses = analyses,
        .count = 1,
        .findings = findings,
        .top = TOP_ROWS,
        .focus = RESOURCE_COUNT,
        .thresholds = default_thresholds(),
    };
    struct output output;
    output_open(&output);
    print_json_report(output.stream, &report);
    close_as_json(&output);

    output_open(&output);
    print_text_report(&(struct page){ output.stream, PAGE_WIDTH, .has_unicode = true }, &report);
    print_markdown_report(output.stream, &report);
    print_tables(output.stream, &report);
    close_as_text(&output);

    findings_free(findings);
    analysis_free(analysis);
}

static void report_on_comparison(const struct comparison *comparison)
{
    struct diff_report report = { comparison, .top = TOP_ROWS };
    struct output output;
    output_open(&output);
    print_json_diff(output.stream, &report);
    close_as_json(&output);

    output_open(&output);
    print_text_diff(&(struct page){ output.stream, PAGE_WIDTH, .has_unicode = true }, &report);
    print_markdown_diff(output.stream, &report);
    close_as_text(&output);
}

static void compare_with_itself(struct run *run, const struct rules *rules,
                                const struct source_options *options)
{
    struct error err;
    const struct side_input side = { &run, 1, NULL, rules, options };
    const struct side_input sides[SIDE_COUNT] = { side, side };
    const struct scope scopes[SIDE_COUNT] = { default_scope(run->profile),
                                              default_scope(run->profile) };
    struct pairing *pairing = pairing_new(sides, &err);
    struct comparison *comparison = pairing ? comparison_new(pairing, scopes, &err) : NULL;
    if (comparison)
        report_on_comparison(comparison);
    comparison_free(comparison);
    pairing_free(pairing);
}

static void write_and_read_back(const struct profile *profile, const char *name)
{
    struct error err;
    struct output output;
    output_open(&output);
    if (writer_for_path(name, &err)->write(profile, output.stream, &err))
        profile_free(load_memory(name, written(&output), &(struct load_options){ 0 }, &err));
    output_close(&output);
}

void exercise_profile(struct profile *profile, const struct rules *rules)
{
    static const struct source_options no_options;
    static const char *const copies[] = { "copy.folded", "copy.prof", "copy.pb.gz" };
    struct run *run = run_new("input", NULL, profile, rules, &no_options);

    struct scope scope = default_scope(profile);
    report_on(run, scope);
    if (profile->metrics.count > 1) {
        scope.metric = (metric_id)((scope.metric + 1) % profile->metrics.count);
        report_on(run, scope);
    }
    compare_with_itself(run, rules, &no_options);
    for (size_t i = 0; i < COUNT(copies); i++)
        write_and_read_back(profile, copies[i]);
    run_free(run);
}
