/* A comparison for a pull request: the outcome first, and the long tables folded away. */
#include <stdlib.h>

#include "compare/story.h"
#include "report/diff_report.h"
#include "report/grid.h"
#include "report/markdown.h"
#include "tables/diff_tables.h"

/* Takes over the text. */
static void print_prose(FILE *out, const char *before, char *text, const char *after)
{
    fputs(before, out);
    markdown_text(out, text);
    fputs(after, out);
    free(text);
}

static void print_banner(FILE *out, const struct comparison *comparison)
{
    fputs("## Comparison: ", out);
    markdown_code(out, comparison->pairing->sides[SIDE_BASE].run->name);
    fputs(" → ", out);
    markdown_code(out, comparison->pairing->sides[SIDE_NEW].run->name);
    fputc('\n', out);
}

static void print_gate(FILE *out, const struct diff_gate *gate)
{
    for (size_t i = 0; i < gate->reasons.count; i++)
        print_prose(out, "\n> **Gate failed:** ", xstrdup(gate->reasons.items[i]), "\n");
    if (gate->reasons.count == 0)
        print_prose(out, "\n> **Gate passed:** ", describe_passed_gates(gate), "\n");
}

static void print_headlines(FILE *out, const struct comparison *comparison)
{
    struct headline headlines[MOST_HEADLINES];
    fputs("\n| | Base | New | Change | Status |\n|---|--:|--:|--:|---|\n", out);
    for (size_t i = 0, count = list_headlines(comparison, headlines); i < count; i++) {
        const struct headline *headline = &headlines[i];
        const char *status = outcome_name(headline->outcome);
        const char *stress = is_flagged(headline->outcome) ? "**" : "";
        fputs("| ", out);
        markdown_cell_text(out, headline->title);
        fprintf(out, " | %s | %s | %s | %s%s%s |\n", headline->amounts[SIDE_BASE].text,
                headline->amounts[SIDE_NEW].text, headline->change.text, stress,
                status ? status : "", stress);
    }
    char *verdicts = describe_verdicts(comparison);
    if (verdicts)
        print_prose(out, "\n**Verdict:** ", verdicts, "\n");
}

static void print_highlights(FILE *out, const struct diff_report *report, enum outcome outcome)
{
    const struct comparison *comparison = report->comparison;
    const row_list *rows = outcome == OUTCOME_WORSE ? &comparison->worse : &comparison->better;
    if (rows->count)
        fprintf(out, "\n### %s\n\n", title_of_outcome(comparison, outcome));
    for (size_t i = 0; i < rows->count && i < report->top; i++) {
        char *name = name_row(comparison, rows->items[i]),
             *where = locate_row(comparison, rows->items[i]);
        fputs("- ", out);
        markdown_code(out, name);
        if (where)
            print_prose(out, " at ", where, "");
        print_prose(out, ": ", describe_change(comparison, rows->items[i]), "\n");
        free(name);
    }
}

static void print_caveats(FILE *out, const struct comparison *comparison)
{
    string_list caveats = list_comparison_caveats(comparison);
    if (caveats.count)
        fputs("\n### Caveats\n\n", out);
    for (size_t i = 0; i < caveats.count; i++)
        print_prose(out, "- ", xstrdup(caveats.items[i]), "\n");
    string_list_free(&caveats);
}

static bool is_folded(const struct table *table)
{
    return table == &diff_buckets_table || table == &diff_lines_table || table == &diff_files_table;
}

static void print_tables(FILE *out, const struct diff_report *report, bool folded)
{
    const struct table *table;
    for (size_t i = 0; (table = diff_report_table(i)); i++) {
        if (is_folded(table) != folded)
            continue;
        struct listing listing = diff_report_rows(report, table);
        struct short_text extent = grid_extent(&listing);
        if (listing.rows.count) {
            fprintf(out, "\n%s%s", folded ? "<details><summary>" : "### ", table->title);
            if (*extent.text)
                fprintf(out, " (%s)", extent.text);
            fputs(folded ? "</summary>\n" : "\n", out);
            markdown_table(out, &listing);
            fputs(folded ? "\n</details>\n" : "", out);
        }
        listing_free(&listing);
    }
}

void print_markdown_diff(FILE *out, const struct diff_report *report)
{
    const struct comparison *comparison = report->comparison;
    print_banner(out, comparison);
    if (report->gate)
        print_gate(out, report->gate);
    print_headlines(out, comparison);
    print_highlights(out, report, OUTCOME_WORSE);
    print_highlights(out, report, OUTCOME_BETTER);
    if (comparison->worse.count + comparison->better.count == 0)
        fputs("\n" NOTHING_STANDS_OUT "\n", out);
    print_prose(out, "\n", describe_noise(&comparison->noise, comparison->unit), "\n");
    print_caveats(out, comparison);
    print_tables(out, report, false);
    print_tables(out, report, true);
}
