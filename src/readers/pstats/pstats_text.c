/* The tables that print_stats prints, wherever they are in a log. Several are added up. */
#include <math.h>

#include "readers/common/log_lines.h"
#include "readers/pstats/pstats_lines.h"
#include "readers/reader.h"

/* How many foreign lines may interrupt a table whose header promises more rows. */
enum { LONGEST_INTERRUPTION = 3 };

struct report {
    struct pstats_header header; /* NAN without one */
    double promised_rows;        /* NAN unless the list was reduced */
    double rows, calls, seconds; /* so far */
    bool has_table, in_table;
    int interruptions; /* since the last row */
};

struct log {
    struct pstats_sink sink;
    struct report report;
    double elapsed, whole;
    size_t headers, repeated, reduced, unfinished, headless;
};

static const struct report no_report = { .header = { NAN, NAN }, .promised_rows = NAN };

static enum match probe_pstats_text(struct span head)
{
    struct span line;
    bool is_sampled;
    for (struct span rest = head; next_line_with(&rest, PSTATS_LOCATION_TITLE, &line);)
        if (pstats_parse_titles(line, &is_sampled))
            return MATCH_SURE;
    struct pstats_header header;
    while (next_line_with(&head, " function calls ", &line))
        if (pstats_parse_header(line, &header))
            return MATCH_WEAK;
    return MATCH_NO;
}

static bool lacks_rows(const struct report *report)
{
    if (!isnan(report->promised_rows))
        return report->rows < report->promised_rows;
    return fabs(report->calls) < fabs(report->header.calls);
}

static void end_report(struct log *log)
{
    const struct report *report = &log->report;
    bool is_reduced = !isnan(report->promised_rows), is_unfinished = lacks_rows(report);
    log->reduced += is_reduced && !is_unfinished;
    log->unfinished += is_unfinished;
    log->headless += report->has_table && isnan(report->header.calls);
    log->whole += is_reduced || is_unfinished ? fmax(report->header.seconds, report->seconds)
                                              : report->seconds;
    log->report = no_report;
}

static void start_report(struct log *log, struct pstats_header header)
{
    struct pstats_header last = log->report.header;
    log->repeated += header.calls == last.calls && header.seconds == last.seconds;
    end_report(log);
    log->report.header = header;
    log->headers++;
    log->elapsed += header.seconds;
}

static void read_other_line(struct log *log, struct span line)
{
    struct report *report = &log->report;
    struct pstats_header header;
    double rows;
    bool is_sampled;
    if (pstats_parse_header(line, &header)) {
        start_report(log, header);
    } else if (pstats_parse_titles(line, &is_sampled)) {
        if (report->has_table)
            end_report(log);
        report->has_table = report->in_table = true;
        log->sink.is_sampled = is_sampled;
    } else if (!report->has_table && pstats_parse_reduction(line, &rows)) {
        report->promised_rows = rows;
    } else if (report->in_table) {
        bool is_blank = span_trim(line).length == 0;
        bool may_go_on = lacks_rows(report) || (is_blank && isnan(report->header.calls));
        report->interruptions += !is_blank;
        report->in_table = may_go_on && report->interruptions <= LONGEST_INTERRUPTION;
    }
}

static bool add_row(struct log *log, struct pstats_row row)
{
    struct pstats_key key;
    if (!pstats_parse_location(row.location, &key))
        return false;
    pstats_add_entry(&log->sink, pstats_place(&log->sink, key), row.figures);
    log->report.rows++;
    log->report.calls += row.figures.calls;
    log->report.seconds += fmax(row.figures.self, 0);
    log->report.interruptions = 0;
    return true;
}

static void describe_log(const struct log *log)
{
    struct builder *out = log->sink.out;
    if (log->headless)
        builder_add_caveat(
            out,
            "A table has no \"function calls\" line above it, so the run's length is unknown.");
    else
        builder_recording(out)->elapsed = log->elapsed;
    if (log->reduced || log->unfinished)
        builder_state_total(out, log->sink.time, log->whole);
    if (log->headers > 1)
        builder_add_caveat(out, "The %zu reports in this file were added together.%s", log->headers,
                           log->repeated ? " Some have the same header; if they are one run "
                                           "printed twice, its time counts twice."
                                         : "");
    if (log->unfinished)
        builder_add_caveat(out, "A printed table lacks rows that its header counts. Shares are of "
                                "the whole run, and the rest is unlisted.");
    else if (log->reduced)
        builder_add_caveat(out, "The printed list was reduced. Shares are of the whole run, and "
                                "the rest is unlisted.");
}

static bool read_lines(struct input *in, struct log *log, struct error *err)
{
    bool lacks_end;
    for (struct span line; next_log_line(in, &line, &lacks_end);) {
        struct pstats_row row;
        if (log->report.in_table && pstats_parse_row(line, &row)) {
            if (!add_row(log, row))
                return fail(err, input_line_number(in),
                            "the row is cut short or damaged: expected FILE:LINE(FUNCTION) after "
                            "the times; print the table again");
            continue;
        }
        if (lacks_end && log->report.in_table && !log->report.interruptions &&
            lacks_rows(&log->report))
            return fail(err, input_line_number(in), "the table is cut short; print it again");
        read_other_line(log, line);
    }
    return true;
}

static bool read_pstats_text(struct input *in, struct builder *out, struct error *err)
{
    struct log log = { .sink = pstats_sink_new(out), .report = no_report };
    if (!read_lines(in, &log, err))
        return false;
    end_report(&log);
    if (log.sink.entries == 0 && log.unfinished)
        return fail(err, input_line_number(in),
                    "the report is cut short before its rows; print it again");
    describe_log(&log);
    return pstats_finish(&log.sink, err);
}

const struct reader pstats_text_reader = {
    .name = "pstats-text",
    .summary = "the table that cProfile and print_stats print, also in a log",
    .follows_any_log = true,
    .probe = probe_pstats_text,
    .read = read_pstats_text,
};
