/* A comparison for a terminal or a log. The outcome comes last, where a terminal leaves the eye. */
#include <stdlib.h>

#include "compare/story.h"
#include "report/diff_report.h"
#include "report/text_table.h"
#include "tables/diff_tables.h"

static void print_banner(const struct page *page, const struct comparison *comparison)
{
    page_paragraph(page, INK_STRONG, "Base: ", comparison->pairing->sides[SIDE_BASE].run->name);
    page_paragraph(page, INK_STRONG, "New:  ", comparison->pairing->sides[SIDE_NEW].run->name);
    page_repeat(page, INK_QUIET, "━", page->width);
    page_end_line(page);
}

static void print_tables(const struct page *page, const struct diff_report *report)
{
    const struct table *table;
    for (size_t i = 0; (table = diff_report_table(i)); i++) {
        struct listing listing = diff_report_rows(report, table);
        print_text_table(page, NULL, &listing);
        listing_free(&listing);
    }
}

static void print_caveats(const struct page *page, const struct comparison *comparison)
{
    string_list caveats = list_comparison_caveats(comparison);
    if (caveats.count)
        page_heading(page, "Caveats", NULL);
    for (size_t i = 0; i < caveats.count; i++)
        page_paragraph(page, INK_PLAIN, "  • ", caveats.items[i]);
    string_list_free(&caveats);
}

static void print_headline(const struct page *page, const struct headline *headline)
{
    page_print(page, INK_STRONG, "  %-12s ", headline->title);
    page_print(page, INK_PLAIN, "%s → %s", headline->amounts[SIDE_BASE].text,
               headline->amounts[SIDE_NEW].text);
    enum ink ink = ink_of_tone(tone_of_outcome(headline->outcome));
    if (*headline->change.text)
        page_print(page, ink, "  %s", headline->change.text);
    if (headline->outcome != OUTCOME_UNKNOWN)
        page_print(page, ink, "  %s", outcome_name(headline->outcome));
    page_end_line(page);
}

static void print_highlights(const struct page *page, const struct diff_report *report,
                             enum outcome outcome)
{
    const struct comparison *comparison = report->comparison;
    const row_list *rows = outcome == OUTCOME_WORSE ? &comparison->worse : &comparison->better;
    if (rows->count == 0)
        return;
    page_end_line(page);
    page_paragraph(page, ink_of_tone(tone_of_outcome(outcome)), "  ",
                   title_of_outcome(comparison, outcome));
    for (size_t i = 0; i < rows->count && i < report->top; i++) {
        char *name = name_and_locate_row(comparison, rows->items[i]);
        char *amounts = describe_change(comparison, rows->items[i]);
        char *item = xasprintf("%s: %s", name, amounts);
        page_paragraph(page, INK_PLAIN, "  • ", item);
        free(item);
        free(amounts);
        free(name);
    }
}

static void print_outcome(const struct page *page, const struct diff_report *report)
{
    const struct comparison *comparison = report->comparison;
    page_heading(page, "What changed",
                 has_repeats(&comparison->noise) ? "means of the runs" : NULL);
    struct headline headlines[MOST_HEADLINES];
    for (size_t i = 0, count = list_headlines(comparison, headlines); i < count; i++)
        print_headline(page, &headlines[i]);
    char *verdicts = describe_verdicts(comparison);
    if (verdicts) {
        page_print(page, INK_STRONG, "  %-12s ", "Verdict");
        page_print(page, INK_PLAIN, "%s", verdicts);
        page_end_line(page);
    }
    print_highlights(page, report, OUTCOME_WORSE);
    print_highlights(page, report, OUTCOME_BETTER);
    page_end_line(page);
    if (comparison->worse.count + comparison->better.count == 0)
        page_paragraph(page, INK_STRONG, "  ", NOTHING_STANDS_OUT);
    char *rule = describe_noise(&comparison->noise, comparison->unit);
    page_paragraph(page, INK_QUIET, "  ", rule);
    free(rule);
    free(verdicts);
}

static void print_gate(const struct page *page, const struct diff_gate *gate)
{
    page_heading(page, "Gate", NULL);
    for (size_t i = 0; i < gate->reasons.count; i++)
        page_paragraph(page, INK_WORSE, "  FAILED: ", gate->reasons.items[i]);
    if (gate->reasons.count == 0) {
        char *pass = describe_passed_gates(gate);
        page_paragraph(page, INK_BETTER, "  Passed: ", pass);
        free(pass);
    }
}

void print_text_diff(const struct page *page, const struct diff_report *report)
{
    print_banner(page, report->comparison);
    print_tables(page, report);
    print_caveats(page, report->comparison);
    print_outcome(page, report);
    if (report->gate)
        print_gate(page, report->gate);
}
