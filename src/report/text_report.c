/* The report for a terminal or a log. The verdict comes last, where a terminal leaves the eye. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "report/grid.h"
#include "report/report.h"
#include "report/summary.h"
#include "report/text_table.h"
#include "tables/run_tables.h"

enum { SHARE_TITLE_WIDTH = 14, SHARE_FIGURES_WIDTH = 36, WIDEST_BAR = 32, LOAD_WIDTH = 19 };

/* Cuts the text short rather than overflow the line. */
static void print_clipped(const struct page *page, enum ink ink, const char *text, int room)
{
    char *shown = page_text(page, text);
    struct span kept = span_of(shown);
    bool is_cut = text_width(kept) > room;
    if (is_cut)
        kept = text_fit_start(kept, room - 1);
    page_print(page, ink, "%.*s%s", (int)kept.length, kept.start, is_cut && room > 0 ? "…" : "");
    free(shown);
}

static void print_banner(const struct page *page, const char *title, const char *facts)
{
    page_paragraph(page, INK_STRONG, "", title);
    page_paragraph(page, INK_PLAIN, "", facts);
    page_repeat(page, INK_QUIET, "━", page->width);
    page_end_line(page);
}

static void print_share(const struct page *page, const struct share *share, enum unit unit)
{
    enum ink ink = share->bucket == NO_BUCKET ? INK_QUIET : ink_of_bucket(share->bucket);
    int bar_width = (page->width - SHARE_FIGURES_WIDTH) / 2;
    bar_width = bar_width < WIDEST_BAR ? bar_width : WIDEST_BAR;

    int column = page_print(page, ink, "  %-*s", SHARE_TITLE_WIDTH, share->title);
    column += page_print(page, INK_STRONG, "%7s", format_amount(share->percent, UNIT_PERCENT).text);
    if (!isnan(share->amount))
        column += page_print(page, INK_PLAIN, "%10s", format_amount(share->amount, unit).text);
    if (bar_is_visible(page, share->percent / 100, bar_width)) {
        page_pad(page, 2);
        column += 2 + page_bar(page, ink, share->percent / 100, bar_width);
    }
    if (*share->families && page->width - column > 10) {
        page_pad(page, 2);
        print_clipped(page, INK_QUIET, share->families, page->width - column - 2);
    }
    page_end_line(page);
}

/* Takes over the list. */
static void print_shares(const struct page *page, const char *title, const char *base,
                         share_list shares, enum unit unit)
{
    if (shares.count)
        page_heading(page, title, base);
    for (size_t i = 0; i < shares.count; i++)
        print_share(page, &shares.items[i], unit);
    free(shares.items);
}

static void print_bottleneck(const struct page *page, const struct line_loads *loads, line_id line)
{
    struct value severity = load_value(loads, line, LOAD_SEVERITY);
    struct value figure = load_value(loads, line, LOAD_FIGURE);
    page_print(page, ink_of_tone(severity.tone), "  %-6s", severity.text);
    page_print(page, INK_PLAIN, "%9s  ", format_amount(figure.number, figure.unit).text);

    char *where = text_for_people(load_value(loads, line, LOAD_WHERE), true);
    const char *function = load_value(loads, line, LOAD_FUNCTION).text;
    char *place = xasprintf("%s%s%s", where, function ? " in " : "", function ? function : "");
    print_clipped(page, INK_STRONG, place, page->width - LOAD_WIDTH);
    page_end_line(page);
    free(place);
    free(where);

    const char *code = load_value(loads, line, LOAD_CODE).text;
    if (code && *code) {
        page_pad(page, LOAD_WIDTH);
        print_clipped(page, INK_PLAIN, code, page->width - LOAD_WIDTH);
        page_end_line(page);
    }
    char *lead = xasprintf("%*s", LOAD_WIDTH, "");
    page_paragraph(page, INK_QUIET, lead, load_value(loads, line, LOAD_RECOMMENDATION).text);
    free(lead);
}

static void print_bottlenecks(const struct page *page, const struct report *report,
                              const struct analysis *analysis, enum resource resource)
{
    struct line_loads loads = { analysis, resource, &report->thresholds, true };
    struct listing listing = report_rows(report, &loads_table, &loads);
    char *title = xasprintf("%s bottlenecks", resource_title(resource));
    if (listing.rows.count)
        page_heading(page, title, grid_extent(&listing).text);
    for (size_t i = 0; i < listing.rows.count; i++)
        print_bottleneck(page, &loads, listing.rows.items[i]);
    free(title);
    listing_free(&listing);
}

static void print_tables(const struct page *page, const struct report *report,
                         const struct analysis *analysis)
{
    size_t matches = 0;
    const struct table *table;
    for (size_t i = 0; (table = report_table(i)); i++) {
        if (!is_worth_showing(table, analysis))
            continue;
        struct listing listing = report_rows(report, table, analysis);
        print_text_table(page, NULL, &listing);
        matches += table == &threads_table ? 0 : listing.matches;
        listing_free(&listing);
    }
    if (report->filter && matches == 0) {
        page_end_line(page);
        page_paragraph(page, INK_MEDIUM, "", "No row matches the filter.");
    }
}

static void print_caveats(const struct page *page, const struct analysis *analysis)
{
    string_list caveats = list_caveats(analysis);
    if (caveats.count)
        page_heading(page, "Caveats", NULL);
    for (size_t i = 0; i < caveats.count; i++)
        page_paragraph(page, INK_PLAIN, "  • ", caveats.items[i]);
    string_list_free(&caveats);
}

static void print_run(const struct page *page, const struct report *report,
                      const struct analysis *analysis)
{
    char *facts = describe_run(analysis);
    print_banner(page, analysis->run->name, facts);
    free(facts);

    enum unit unit = breakdown_metric(analysis)->unit;
    print_shares(page, shares_title(analysis),
                 format_in_words(analysis->breakdown.whole, unit).text, list_shares(analysis),
                 unit);
    print_tables(page, report, analysis);
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (report_covers(report, resource))
            print_bottlenecks(page, report, analysis, resource);
    print_caveats(page, analysis);
}

static void print_verdict(const struct page *page, const struct verdict *verdict)
{
    if (!verdict->title)
        return;
    char *confidence = xasprintf("%s confidence", confidence_name(verdict->confidence));
    char *sentence = verdict_sentence(verdict);
    page_heading(page, verdict->id ? "Verdict" : "Summary", verdict->id ? confidence : NULL);
    page_paragraph(page, INK_STRONG, "  ", sentence);
    free(sentence);
    free(confidence);
}

/* Breaks only between words, and as a shell would, so that it can be pasted. */
static void print_command(const struct page *page, const char *command)
{
    int column = page_print(page, INK_PLAIN, "      ");
    struct span rest = span_of(command);
    for (struct span word; span_next_word(&rest, &word);) {
        if (column + text_width(word) + 3 > page->width && !strchr(command, '\'')) {
            page_print(page, INK_QUIET, " \\");
            page_end_line(page);
            column = page_print(page, INK_PLAIN, "        ");
        }
        column += page_print(page, INK_STRONG, " %.*s", (int)word.length, word.start);
    }
    page_end_line(page);
}

static void print_reason(const struct page *page, const struct advice *advice)
{
    const char *command;
    char *reason = split_command(advice, &command);
    page_paragraph(page, INK_PLAIN, "     ", reason);
    if (command)
        print_command(page, command);
    free(reason);
}

static void print_advice(const struct page *page, const struct report *report, size_t index)
{
    const struct advice *advice = &report->findings->advice.items[index];
    char *rank = xasprintf("%3zu. ", index + 1), *weight = describe_weight(advice);
    int gap = page->width - page_text_width(page, rank) - page_text_width(page, advice->action) -
              page_text_width(page, weight);
    if (index > 0)
        page_end_line(page);
    if (gap >= 2) {
        page_print(page, INK_PLAIN, "%s", rank);
        page_print(page, INK_STRONG, "%s", advice->action);
        page_print(page, INK_QUIET, "%*s%s", gap, "", weight);
        page_end_line(page);
    } else {
        page_paragraph(page, INK_STRONG, rank, advice->action);
        page_paragraph(page, INK_QUIET, "     ", weight);
    }
    print_reason(page, advice);
    free(weight);
    free(rank);
}

static void print_gate(const struct page *page, const struct gate *gate)
{
    page_heading(page, "Gate", NULL);
    for (size_t i = 0; i < gate->reasons.count; i++)
        page_paragraph(page, INK_WORSE, "  FAILED: ", gate->reasons.items[i]);
    if (gate->reasons.count == 0) {
        char *pass = describe_pass(gate);
        page_paragraph(page, INK_BETTER, "  Passed: ", pass);
        free(pass);
    }
}

void print_text_report(const struct page *page, const struct report *report)
{
    const struct findings *findings = report->findings;
    for (size_t i = 0; i < report->count; i++) {
        print_run(page, report, report->analyses[i]);
        if (report->count > 1)
            page_end_line(page);
    }
    if (report->count > 1) {
        char *facts = xasprintf("%zu profiles, each counting equally", report->count);
        print_banner(page, "Combined", facts);
        print_shares(page, "Mean shares", NULL, list_mean_shares(findings), UNIT_PERCENT);
        free(facts);
    }
    print_verdict(page, &findings->verdict);
    if (findings->advice.count)
        page_heading(page, "Advice", NULL);
    for (size_t i = 0; i < findings->advice.count; i++)
        print_advice(page, report, i);
    if (report->gate)
        print_gate(page, report->gate);
}
