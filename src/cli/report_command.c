/* `hotline report`: checks all that was asked for, and only then prints. */
#include <math.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/table_options.h"
#include "cli/workspace.h"
#include "report/csv.h"
#include "report/grid.h"
#include "report/report.h"
#include "tables/run_tables.h"

typedef ARRAY(const struct analysis *) analysis_list;

static bool analyse_runs(const struct workspace *workspace, analysis_list *analyses,
                         struct error *err)
{
    for (size_t i = 0; i < workspace->runs.count; i++) {
        struct scope scope;
        if (!choose_scope(workspace->options, workspace->runs.items[i], &scope, err))
            return false;
        const struct analysis *analysis = analysis_new(workspace->runs.items[i], scope);
        ARRAY_PUSH(*analyses, analysis);
        scope_free(&scope);
    }
    return true;
}

static measured_tables list_tables(const struct report *report)
{
    measured_tables tables = { 0 };
    const struct table *table;
    for (size_t i = 0; (table = report_table(i)); i++)
        for (size_t run = 0; run < report->count; run++)
            offer_table(&tables, table, report->analyses[run],
                        table == &leaks_table && looked_for_leaks(report->analyses[run]->profile));
    return tables;
}

static void print_csv_report(const struct report *report, const struct table *table,
                             bool was_top_given)
{
    struct csv_part *parts = xcalloc(report->count, sizeof *parts);
    for (size_t i = 0; i < report->count; i++) {
        const struct analysis *analysis = report->analyses[i];
        parts[i] = (struct csv_part){ analysis->run->name, analysis->metric->unit,
                                      report_rows(report, table, analysis) };
    }
    print_csv(stdout, parts, report->count);
    for (size_t i = 0; i < report->count; i++) {
        if (parts[i].listing.matches > parts[i].listing.rows.count && !was_top_given)
            tell_user("%s: %s rows; --top gives more", parts[i].source,
                      grid_extent(&parts[i].listing).text);
        listing_free(&parts[i].listing);
    }
    free(parts);
}

static bool print_report(const struct options *options, const struct report *report,
                         struct error *err)
{
    measured_tables tables = list_tables(report);
    const struct table *csv_table;
    if (!check_table_options(&tables, options->form == FORM_CSV ? options->csv_table : NULL,
                             report->sort, &csv_table, err))
        return false;

    struct page page = page_for(stdout, options->ascii);
    if (csv_table)
        print_csv_report(report, csv_table, options->top != default_options().top);
    else if (options->form == FORM_JSON)
        print_json_report(stdout, report);
    else if (options->form == FORM_MARKDOWN)
        print_markdown_report(stdout, report);
    else
        print_text_report(&page, report);
    return check_filter_kept_up(report->filter, err);
}

static enum status judge_and_print(const struct options *options, const analysis_list *analyses,
                                   struct regex *filter, struct error *err)
{
    struct findings *findings = findings_new(analyses->items, analyses->count);
    struct gate gate = { options->python_cpu_limit, options->fail_if_leak };
    struct report report = {
        .analyses = analyses->items,
        .count = analyses->count,
        .findings = findings,
        .gate = gate.forbids_leaks || !isnan(gate.limit) ? &gate : NULL,
        .top = options->top,
        .sort = options->sort,
        .filter = filter,
        .focus = options->focus,
        .thresholds = options->thresholds,
    };
    enum status status = STATUS_BAD_INPUT;
    if (gate_judge(&gate, analyses->items, analyses->count, findings, err) &&
        print_report(options, &report, err)) {
        for (size_t i = 0; i < gate.reasons.count; i++)
            tell_user("gate failed: %s", gate.reasons.items[i]);
        status = gate.reasons.count ? STATUS_GATE_FAILED : STATUS_DONE;
    }
    string_list_free(&gate.reasons);
    findings_free(findings);
    return status;
}

enum status run_report(const struct options *options, struct error *err)
{
    struct regex *filter = NULL;
    if (options->filter && !(filter = regex_new(span_of(options->filter), REGEX_TYPED, err)))
        return STATUS_BAD_INPUT;

    enum status status = STATUS_BAD_INPUT;
    analysis_list analyses = { 0 };
    struct workspace *workspace = workspace_load(options, (struct progress){ 0 }, err);
    if (workspace && analyse_runs(workspace, &analyses, err))
        status = judge_and_print(options, &analyses, filter, err);

    for (size_t i = 0; i < analyses.count; i++)
        analysis_free((struct analysis *)analyses.items[i]);
    free(analyses.items);
    workspace_free(workspace);
    regex_free(filter);
    return status;
}
