/* Collapsed stacks: "root;...;leaf WEIGHT", one to a line. */
#include "readers/collapsed/period.h"
#include "readers/collapsed/probe.h"
#include "readers/collapsed/stacks.h"
#include "readers/collapsed/syntax.h"
#include "readers/common/code_kind.h"
#include "readers/common/note.h"
#include "readers/reader.h"

#define MICROSECONDS_PER_SECOND 1e6

struct collapsed {
    struct builder *out;
    struct error *err;
    long line;
    struct stack_parser parser;

    /* As the comments say, or else as the first row shows. */
    metric_id metric;
    double per_unit; /* weights in one of the metric's unit */
    double interval; /* Austin's, in seconds */

    struct buffer doubtful_lines;
    double stray_lines, negative_rows, empty_weight;
};

static bool use_metric(struct collapsed *reading, struct span name, enum unit unit, enum role role,
                       double per_unit)
{
    metric_id metric = builder_named_metric(reading->out, name, unit, role);
    if (reading->metric != NO_ID && (reading->metric != metric || reading->per_unit != per_unit))
        return fail(reading->err, reading->line,
                    "a recording in another unit starts here; keep the two in separate files");
    reading->metric = metric;
    reading->per_unit = per_unit;
    return true;
}

static bool use_austin_mode(struct collapsed *reading, struct span mode)
{
    if (span_is(mode, "memory"))
        return use_metric(reading, span_of(roles[ROLE_ALLOCATED].name), UNIT_BYTES, ROLE_ALLOCATED,
                          1);
    builder_recording(reading->out)->waits = span_is(mode, "cpu") ? WAITS_LEFT_OUT : WAITS_INCLUDED;
    return use_metric(reading, span_of(roles[ROLE_TIME].name), UNIT_SECONDS, ROLE_TIME,
                      MICROSECONDS_PER_SECOND);
}

static bool use_note(struct collapsed *reading, const struct note *note)
{
    struct buffer name = { 0 };
    bool done = use_metric(reading, unescape(note->metric, &name), note->unit, note->role,
                           note->unit == UNIT_SECONDS ? NANOSECONDS_PER_SECOND : 1);
    buffer_free(&name);
    builder_set_sample_weight(reading->out, reading->metric, note->sample_weight);
    note_apply(note, builder_recording(reading->out));
    reading->parser.is_escaped = true;
    return done;
}

static bool read_comment(struct collapsed *reading, struct span line)
{
    struct span comment = span_trim(span_from(span_trim(line), 1)), key, value;
    struct note note;
    if (note_read(comment, &note))
        return use_note(reading, &note);
    if (!span_split(comment, ':', &key, &value))
        return true;
    if (span_is(key, "austin"))
        reading->parser.recorder = RECORDER_AUSTIN;
    if (reading->parser.recorder != RECORDER_AUSTIN)
        return true;
    if (span_is(key, "mode"))
        return use_austin_mode(reading, span_trim(value));
    double microseconds;
    if (!span_to_double(span_trim(value), &microseconds) || microseconds < 0)
        return true;
    if (span_is(key, "interval"))
        reading->interval = microseconds / MICROSECONDS_PER_SECOND;
    else if (span_is(key, "duration"))
        builder_recording(reading->out)->elapsed = microseconds / MICROSECONDS_PER_SECOND;
    return true;
}

static void use_default_metric(struct collapsed *reading)
{
    if (reading->parser.recorder == RECORDER_AUSTIN)
        use_austin_mode(reading, SPAN("wall"));
    else
        use_metric(reading, SPAN("samples"), UNIT_SAMPLES, ROLE_TIME, 1);
}

static bool add_row(struct collapsed *reading, const struct row *row)
{
    reading->negative_rows += row->weight < 0;
    if (row->weight <= 0)
        return true;
    if (row->stack.length == 0 && !reading->parser.is_escaped) {
        reading->empty_weight += row->weight;
        return true;
    }
    struct sample sample = { .state = row->state };
    if (!parse_stack(&reading->parser, row->stack, &sample))
        return fail(reading->err, reading->line,
                    "a stack is deeper than the limit of 100,000 frames");
    /* Once there are threads, an idle one may be waiting for the GIL, and Austin does not say. */
    if (builder_profile(reading->out)->threads.count > 1)
        sample.state = STATE_UNKNOWN;
    if (reading->metric == NO_ID)
        use_default_metric(reading);
    builder_add_sample(reading->out, sample, reading->metric, row->weight / reading->per_unit);
    if (row->memory > 0)
        builder_add_sample(reading->out, sample, builder_metric(reading->out, ROLE_ALLOCATED),
                           row->memory);
    return true;
}

static bool starts_like_earlier_rows(const struct collapsed *reading, struct span line)
{
    struct span root, rest;
    return take_owner(&line, true).recorder != RECORDER_UNKNOWN ||
           (span_split(line, ';', &root, &rest) && has_seen_frame(&reading->parser, root));
}

static bool read_line(struct collapsed *reading, struct span line, bool is_ended)
{
    struct row row;
    if (is_comment(line))
        return read_comment(reading, line);
    if (!parse_row(line, &row)) {
        if (!is_ended && starts_like_earlier_rows(reading, line))
            return fail(reading->err, reading->line,
                        "the file is cut short: this row has no count");
        reading->stray_lines += span_trim(line).length > 0;
        return true;
    }
    if (reading->parser.is_escaped || !reads_as_prose(row.stack))
        return add_row(reading, &row);
    buffer_add(&reading->doubtful_lines, line);
    buffer_add_byte(&reading->doubtful_lines, '\n');
    return true;
}

/* Only the other rows can tell whether these are stacks. No known recorder writes the like. */
static bool read_doubtful_lines(struct collapsed *reading)
{
    bool has_rows = builder_profile(reading->out)->samples.count > 0;
    struct span rest = buffer_span(&reading->doubtful_lines);
    reading->line = 0;
    for (struct span line; span_next_line(&rest, &line);) {
        struct row row;
        if (!parse_row(line, &row))
            continue;
        bool is_stray = has_rows && !has_seen_frame(&reading->parser, row.stack) &&
                        (reading->parser.recorder != RECORDER_UNKNOWN || is_sentence(row.stack));
        reading->stray_lines += is_stray;
        if (!is_stray && !add_row(reading, &row))
            return false;
    }
    return true;
}

static void describe_recording(struct collapsed *reading)
{
    const struct profile *profile = builder_profile(reading->out);
    const struct metric *metric = &profile->metrics.items[reading->metric];
    struct recording *recording = builder_recording(reading->out);
    recording->recorder = reading->parser.recorder;
    recording->is_python = shows_python_process(profile);
    if (recording->recorder == RECORDER_AUSTIN && metric->unit == UNIT_SECONDS)
        builder_set_sample_weight(reading->out, reading->metric, reading->interval);
    if (recording->recorder != RECORDER_PERF && recording->recorder != RECORDER_UNKNOWN)
        return;
    bool is_perf = recording->recorder == RECORDER_PERF || recording->is_python;
    double period = estimate_period(&metric->samples, is_perf);
    builder_set_sample_weight(reading->out, reading->metric, period);
    if (is_perf && period > 1)
        recording->recorder = RECORDER_PERF;
    if (recording->recorder == RECORDER_PERF)
        recording->waits = WAITS_LEFT_OUT;
}

static void add_caveats(const struct collapsed *reading)
{
    const struct metric *metric = &builder_profile(reading->out)->metrics.items[reading->metric];
    if (reading->empty_weight > 0)
        builder_add_caveat(
            reading->out, "Left out for having no stack, as when Python starts or exits: %s.",
            format_in_words(reading->empty_weight / reading->per_unit, metric->unit).text);
    if (reading->negative_rows > 0)
        builder_add_caveat(reading->out, "Rows left out for %s: %s.",
                           metric->unit == UNIT_BYTES ? "releasing memory" : "a negative weight",
                           format_amount(reading->negative_rows, UNIT_COUNT).text);
    if (reading->stray_lines > 0)
        builder_add_caveat(reading->out, "Lines skipped for not being stacks: %s.",
                           format_amount(reading->stray_lines, UNIT_COUNT).text);
}

static bool read_rows(struct collapsed *reading, struct input *in)
{
    for (struct span line; input_next_line(in, &line);) {
        reading->line = input_line_number(in);
        if (!read_line(reading, line, input_line_was_ended(in)))
            return false;
    }
    if (!read_doubtful_lines(reading))
        return false;
    if (builder_profile(reading->out)->samples.count == 0)
        return fail(reading->err, 0, "nothing was recorded: no row has a stack and a count");
    if (!reading->parser.is_escaped)
        describe_recording(reading);
    add_caveats(reading);
    return true;
}

static bool read_collapsed(struct input *in, struct builder *out, struct error *err)
{
    struct collapsed reading = { .out = out, .err = err, .parser.out = out, .metric = NO_ID };
    bool done = read_rows(&reading, in);
    stack_parser_free(&reading.parser);
    buffer_free(&reading.doubtful_lines);
    return done;
}

const struct reader collapsed_reader = {
    .name = "collapsed",
    .summary = "folded stacks, one to a line (py-spy, perf, Austin, Python 3.15)",
    .probe = probe_collapsed,
    .read = read_collapsed,
};
