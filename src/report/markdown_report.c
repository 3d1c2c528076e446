/* The report for a pull request: the conclusions first, and the long tables folded away. */
#include <math.h>
#include <stdlib.h>

#include "report/grid.h"
#include "report/markdown.h"
#include "report/report.h"
#include "report/summary.h"
#include "tables/run_tables.h"

enum { TOP_LINES = 5, BAR_WIDTH = 20 };

static void print_line(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    markdown_text(out, text);
    fputs(after, out);
}

static void print_gate(FILE *out, const struct gate *gate)
{
    for (size_t i = 0; i < gate->reasons.count; i++)
        print_line(out, "\n> **Gate failed:** ", gate->reasons.items[i], "\n");
    if (gate->reasons.count == 0) {
        char *pass = describe_pass(gate);
        print_line(out, "\n> **Gate passed:** ", pass, "\n");
        free(pass);
    }
}

static void print_verdict(FILE *out, const struct verdict *verdict)
{
    if (!verdict->title)
        return;
    char *sentence = verdict_sentence(verdict);
    markdown_heading(out, 3, verdict->id ? "Verdict" : "Summary");
    print_line(out, "\n**", sentence, "**");
    if (verdict->id)
        fprintf(out, " (%s confidence)", confidence_name(verdict->confidence));
    fputc('\n', out);
    free(sentence);
}

static void print_advice(FILE *out, const struct findings *findings)
{
    if (findings->advice.count == 0)
        return;
    markdown_heading(out, 3, "Advice");
    fputc('\n', out);
    for (size_t i = 0; i < findings->advice.count; i++) {
        const struct advice *advice = &findings->advice.items[i];
        const char *command;
        char *weight = describe_weight(advice), *reason = split_command(advice, &command);
        fprintf(out, "%zu. ", i + 1);
        print_line(out, "**", advice->action, "**");
        print_line(out, " (", weight, ").");
        print_line(out, " ", reason, command ? " " : "");
        if (command)
            markdown_code(out, command);
        fputc('\n', out);
        free(reason);
        free(weight);
    }
}

static void print_shares(FILE *out, const struct analysis *analysis)
{
    share_list shares = list_shares(analysis);
    struct page bars = { .out = out, .has_unicode = true };
    if (shares.count) {
        markdown_heading(out, 3, shares_title(analysis));
        fputs("\n| Bucket | Share | Amount | | Mostly |\n|---|--:|--:|---|---|\n", out);
    }
    for (size_t i = 0; i < shares.count; i++) {
        const struct share *share = &shares.items[i];
        fprintf(out, "| %s | %s | %s | ", share->title,
                format_amount(share->percent, UNIT_PERCENT).text,
                format_amount(share->amount, breakdown_metric(analysis)->unit).text);
        page_bar(&bars, INK_PLAIN, share->percent / 100, BAR_WIDTH);
        fputs(" | ", out);
        markdown_cell_text(out, share->families);
        fputs(" |\n", out);
    }
    free(shares.items);
}

static void print_top_lines(FILE *out, const struct report *report, const struct analysis *analysis,
                            enum resource resource)
{
    struct line_loads loads = { analysis, resource, &report->thresholds };
    struct query query = { .filter = report->filter,
                           .limit = report->top < TOP_LINES ? report->top : TOP_LINES };
    struct listing listing = list_rows(&loads_table, &loads, query);
    if (listing.rows.count)
        fprintf(out, "\n### Top lines: %s\n", resource_title(resource));
    markdown_table(out, &listing);
    listing_free(&listing);
}

static bool is_folded(const struct table *table)
{
    return table == &functions_table || table == &lines_table || table == &files_table;
}

static void print_table(FILE *out, const struct listing *listing)
{
    struct short_text extent = grid_extent(listing);
    char *title = *extent.text ? xasprintf("%s (%s)", listing->table->title, extent.text)
                               : xstrdup(listing->table->title);
    if (is_folded(listing->table))
        fprintf(out, "\n<details><summary>%s</summary>\n", title);
    else
        markdown_heading(out, 3, title);
    markdown_table(out, listing);
    if (is_folded(listing->table))
        fputs("\n</details>\n", out);
    free(title);
}

static void print_tables(FILE *out, const struct report *report, const struct analysis *analysis,
                         bool folded)
{
    const struct table *table;
    for (size_t i = 0; (table = report_table(i)); i++) {
        if (is_folded(table) != folded || !is_worth_showing(table, analysis))
            continue;
        struct listing listing = report_rows(report, table, analysis);
        if (listing.rows.count)
            print_table(out, &listing);
        listing_free(&listing);
    }
}

static void print_caveats(FILE *out, const struct analysis *analysis)
{
    string_list caveats = list_caveats(analysis);
    if (caveats.count)
        fputs("\n### Caveats\n\n", out);
    for (size_t i = 0; i < caveats.count; i++)
        print_line(out, "- ", caveats.items[i], "\n");
    string_list_free(&caveats);
}

static void print_banner(FILE *out, const struct analysis *analysis)
{
    char *facts = describe_run(analysis);
    fputs("## Profile: ", out);
    markdown_code(out, analysis->run->name);
    print_line(out, "\n\n", facts, "\n");
    free(facts);
}

static void print_figures(FILE *out, const struct report *report, const struct analysis *analysis)
{
    print_shares(out, analysis);
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (report_covers(report, resource))
            print_top_lines(out, report, analysis, resource);
    print_tables(out, report, analysis, false);
    print_caveats(out, analysis);
    print_tables(out, report, analysis, true);
}

void print_markdown_report(FILE *out, const struct report *report)
{
    if (report->count == 1)
        print_banner(out, report->analyses[0]);
    else
        fprintf(out, "## %zu profiles, combined\n", report->count);
    if (report->gate)
        print_gate(out, report->gate);
    print_verdict(out, &report->findings->verdict);
    print_advice(out, report->findings);
    for (size_t i = 0; i < report->count; i++) {
        if (report->count > 1) {
            fputc('\n', out);
            print_banner(out, report->analyses[i]);
        }
        print_figures(out, report, report->analyses[i]);
    }
}
