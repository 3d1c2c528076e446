/* `hotline diff` without a screen: checks all that was asked for, and only then prints. */
#include <math.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/sides.h"
#include "cli/table_options.h"
#include "report/csv.h"
#include "report/diff_report.h"
#include "tables/diff_tables.h"

static struct comparison *compare_as_asked(const struct options *options,
                                           const struct pairing *pairing, struct error *err)
{
    struct scope scopes[SIDE_COUNT] = { 0 };
    struct comparison *comparison = NULL;
    if (choose_scope(options, pairing->sides[SIDE_BASE].run, &scopes[SIDE_BASE], err) &&
        choose_scope(options, pairing->sides[SIDE_NEW].run, &scopes[SIDE_NEW], err)) {
        if (!options->metric)
            agree_on_metric(pairing, scopes);
        comparison = comparison_new(pairing, scopes, err);
    }
    scope_free(&scopes[SIDE_BASE]);
    scope_free(&scopes[SIDE_NEW]);
    return comparison;
}

static measured_tables list_tables(const struct comparison *comparison)
{
    measured_tables tables = { 0 };
    const struct table *table;
    for (size_t i = 0; (table = diff_report_table(i)); i++)
        if (table != &diff_leaks_table || comparison->knows_leaks)
            offer_table(&tables, table, comparison, table == &diff_leaks_table);
    return tables;
}

static bool print_diff(const struct options *options, const struct diff_report *report,
                       struct error *err)
{
    measured_tables tables = list_tables(report->comparison);
    const struct table *csv_table;
    if (!check_table_options(&tables, options->form == FORM_CSV ? options->csv_table : NULL,
                             report->sort, &csv_table, err))
        return false;

    if (csv_table) {
        struct csv_part part = { .listing = diff_report_rows(report, csv_table) };
        print_csv(stdout, &part, 1);
        listing_free(&part.listing);
        if (report->comparison->of_shares)
            tell_user("the units differ, so these are shares of each run in percent, not amounts");
    } else if (options->form == FORM_JSON) {
        print_json_diff(stdout, report);
    } else if (options->form == FORM_MARKDOWN) {
        print_markdown_diff(stdout, report);
    } else {
        struct page page = page_for(stdout, options->ascii);
        print_text_diff(&page, report);
    }
    return check_filter_kept_up(report->filter, err);
}

static enum status judge_and_print(const struct options *options,
                                   const struct comparison *comparison, struct regex *filter,
                                   struct error *err)
{
    struct diff_gate gate = { options->slower_limit, options->memory_growth_limit };
    struct diff_report report = {
        .comparison = comparison,
        .gate = isnan(gate.slower_limit) && isnan(gate.memory_limit) ? NULL : &gate,
        .top = options->top,
        .sort = options->sort,
        .filter = filter,
    };
    enum status status = STATUS_BAD_INPUT;
    if (judge_gates(&gate, comparison, err) && print_diff(options, &report, err)) {
        for (size_t i = 0; i < gate.reasons.count; i++)
            tell_user("gate failed: %s", gate.reasons.items[i]);
        if (gate.reasons.count == 0 && gate.unproven_growth > 0) {
            char *passed = describe_passed_gates(&gate);
            tell_user("gate passed: %s", passed);
            free(passed);
        }
        status = gate.reasons.count ? STATUS_GATE_FAILED : STATUS_DONE;
    }
    string_list_free(&gate.reasons);
    return status;
}

static struct pairing *pair_sides(const struct workspace *workspace, struct error *err)
{
    size_t base_count = workspace->base_count;
    const struct run_range ranges[SIDE_COUNT] = {
        { 0, base_count }, { base_count, workspace->runs.count - base_count }
    };
    return pair_runs(workspace, ranges, err);
}

enum status run_diff(const struct options *options, struct error *err)
{
    struct regex *filter = NULL;
    if (options->filter && !(filter = regex_new(span_of(options->filter), REGEX_TYPED, err)))
        return STATUS_BAD_INPUT;

    struct workspace *workspace = workspace_load(options, (struct progress){ 0 }, err);
    struct pairing *pairing = workspace ? pair_sides(workspace, err) : NULL;
    struct comparison *comparison = pairing ? compare_as_asked(options, pairing, err) : NULL;
    enum status status =
        comparison ? judge_and_print(options, comparison, filter, err) : STATUS_BAD_INPUT;

    comparison_free(comparison);
    pairing_free(pairing);
    workspace_free(workspace);
    regex_free(filter);
    return status;
}
