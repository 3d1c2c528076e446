/* The text of `perf script`: a line for each record, and under it the call chain, leaf first. */
#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "readers/common/code_kind.h"
#include "readers/common/note.h"
#include "readers/perf_script/perf_syntax.h"
#include "readers/reader.h"

struct event_totals {
    double amount, records;
};

struct perf_script {
    struct builder *out;
    struct error *err;
    struct event_totals events[METRIC_LIMIT];
    double first_time, last_time, stray_lines;
    struct buffer thread_key;

    /* The record being read. */
    metric_id metric; /* NO_ID before the first */
    thread_id thread;
    double amount;
    struct buffer chain_text;
    size_t depth;
    ARRAY(struct perf_frame) chain;
};

static enum match probe_perf_script(struct span head)
{
    enum match match = MATCH_NO;
    bool follows_record = false;
    for (struct span line; span_next_line(&head, &line);) {
        struct perf_record record;
        struct perf_frame frame;
        if (span_trim(line).length == 0)
            continue;
        if (follows_record && parse_perf_frame(line, &frame))
            return MATCH_SURE;
        follows_record = parse_perf_record(line, &record);
        if (follows_record && parse_perf_frame(record.rest, &frame))
            return MATCH_SURE;
        if (follows_record)
            match = MATCH_WEAK;
    }
    return match;
}

static bool is_clock(struct span event)
{
    return span_starts_with(event, "cpu-clock") || span_starts_with(event, "task-clock");
}

static metric_id event_metric(struct builder *out, const struct perf_record *record)
{
    bool is_time = is_clock(record->event) || (span_contains(record->event, "cycles") &&
                                               !span_contains(record->event, "stalled"));
    enum unit unit = isnan(record->period)     ? UNIT_SAMPLES
                     : is_clock(record->event) ? UNIT_SECONDS
                                               : UNIT_COUNT;
    return builder_named_metric(out, record->event, unit, is_time ? ROLE_TIME : ROLE_OTHER);
}

static bool is_jit_map(struct span module)
{
    return span_starts_with(module, "perf-") && span_ends_with(module, ".map");
}

static struct function_key function_of(struct builder *out, const struct perf_frame *frame)
{
    struct span name, file, module = frame->object;
    if (split_trampoline(frame->symbol, &name, &file))
        return (struct function_key){ .name = name,
                                      .file = builder_file(out, file),
                                      .kind = FUNCTION_PYTHON };
    span_take_suffix(&module, " (deleted)");
    module = module_of_path(module);
    struct function_key key = { frame->symbol, module, NO_ID, .kind = FUNCTION_NATIVE };
    if (is_kernel_module(module) ||
        (frame->address.length == 16 && span_starts_with(frame->address, "ffff")))
        key.kind = FUNCTION_KERNEL;
    /* Its name holds the process id, which would keep two runs from being compared. */
    if (is_jit_map(module))
        key = (struct function_key){ frame->symbol, .file = NO_ID, .kind = FUNCTION_OTHER };
    return key;
}

static void parse_chain(struct perf_script *reading)
{
    reading->chain.count = 0;
    struct span rest = buffer_span(&reading->chain_text);
    for (struct span line; span_next_line(&rest, &line);) {
        struct perf_frame frame;
        if (parse_perf_frame(line, &frame))
            ARRAY_PUSH(reading->chain, frame);
        else if (reading->chain.count)
            parse_perf_source(line, &ARRAY_LAST(reading->chain));
    }
}

static stack_id intern_chain(struct perf_script *reading)
{
    struct builder *out = reading->out;
    stack_id stack = NO_ID;
    for (size_t i = reading->chain.count; i-- > 0;) {
        struct perf_frame *frame = &reading->chain.items[i];
        /* Inlined code is in the object of its caller, with which it shares an address. */
        if (frame->is_inlined && stack != NO_ID && span_equal(frame->address, frame[1].address))
            frame->object = frame[1].object;
        function_id function = builder_function(out, function_of(out, frame));
        file_id file = builder_file(out, frame->source_file);
        stack =
            builder_stack(out, stack, builder_frame_in(out, function, file, frame->source_line));
    }
    return stack;
}

static void end_record(struct perf_script *reading)
{
    if (reading->metric == NO_ID)
        return;
    parse_chain(reading);
    struct sample sample = { .stack = intern_chain(reading), .thread = reading->thread };
    builder_add_sample(reading->out, sample, reading->metric, reading->amount);
    reading->events[reading->metric].amount += reading->amount;
    reading->events[reading->metric].records++;
    buffer_truncate(&reading->chain_text, 0);
    reading->depth = 0;
}

static void add_to_chain(struct perf_script *reading, struct span line)
{
    buffer_add(&reading->chain_text, line);
    buffer_add_byte(&reading->chain_text, '\n');
}

static thread_id thread_of(struct perf_script *reading, const struct perf_record *record)
{
    buffer_truncate(&reading->thread_key, 0);
    buffer_add_text(&reading->thread_key, "thread ");
    buffer_add(&reading->thread_key, record->tid);
    /* That is perf's own child, before it becomes the program. */
    struct span name = span_is(record->command, "perf-exec") ? SPAN("") : record->command;
    return builder_thread(reading->out, buffer_span(&reading->thread_key), name, record->pid);
}

static void start_record(struct perf_script *reading, const struct perf_record *record)
{
    end_record(reading);
    reading->metric = event_metric(reading->out, record);
    reading->thread = thread_of(reading, record);
    reading->amount = isnan(record->period)     ? 1
                      : is_clock(record->event) ? record->period / NANOSECONDS_PER_SECOND
                                                : record->period;
    reading->first_time = fmin(reading->first_time, record->time);
    reading->last_time = fmax(reading->last_time, record->time);
    struct perf_frame frame;
    if (parse_perf_frame(record->rest, &frame)) {
        add_to_chain(reading, record->rest);
        reading->depth++;
    }
}

static void read_line(struct perf_script *reading, struct span line)
{
    struct perf_record record;
    struct perf_frame frame;
    if (!span_starts_with(line, "\t") && parse_perf_record(line, &record)) {
        if (!span_starts_with(record.event, "PERF_RECORD_"))
            start_record(reading, &record);
    } else if (reading->metric != NO_ID && parse_perf_frame(line, &frame)) {
        add_to_chain(reading, line);
        reading->depth++;
    } else if (reading->depth && parse_perf_source(line, &frame)) {
        add_to_chain(reading, line);
    } else {
        reading->stray_lines += span_trim(line).length > 0 && !span_starts_with(line, "#");
    }
}

/* For a last line that has no ending. */
static bool lost_its_object(const struct perf_script *reading, struct span line)
{
    bool frames_have_objects = span_contains(buffer_span(&reading->chain_text), ")\n") ||
                               (reading->chain.count && reading->chain.items[0].object.length);
    return frames_have_objects && span_starts_with(line, "\t") &&
           !span_ends_with(span_trim(line), ")");
}

static void describe_recording(struct perf_script *reading)
{
    const struct profile *profile = builder_profile(reading->out);
    struct recording *recording = builder_recording(reading->out);
    recording->recorder = RECORDER_PERF;
    recording->waits = WAITS_LEFT_OUT;
    recording->is_python = shows_python_process(profile);
    if (reading->last_time > reading->first_time)
        recording->elapsed = reading->last_time - reading->first_time;
    for (metric_id metric = (metric_id)profile->metrics.count; metric-- > 0;) {
        struct event_totals event = reading->events[metric];
        builder_set_sample_weight(reading->out, metric, event.amount / event.records);
        if (is_clock(span_of(profile->metrics.items[metric].name)))
            recording->default_metric = metric;
    }
    if (reading->stray_lines > 0)
        builder_add_caveat(reading->out, "Lines skipped for not being perf's samples: %s.",
                           format_amount(reading->stray_lines, UNIT_COUNT).text);
}

static bool read_records(struct perf_script *reading, struct input *in)
{
    for (struct span line; input_next_line(in, &line);) {
        if (!input_line_was_ended(in) && lost_its_object(reading, line))
            return fail(reading->err, input_line_number(in), "the file is cut short in a frame");
        read_line(reading, line);
        if (reading->depth > STACK_DEPTH_LIMIT)
            return fail(reading->err, input_line_number(in),
                        "a stack is deeper than the limit of 100,000 frames");
    }
    if (reading->metric == NO_ID)
        return fail(reading->err, 0,
                    "nothing was recorded: no line has a thread, a time stamp and an event");
    end_record(reading);
    describe_recording(reading);
    return true;
}

static bool read_perf_script(struct input *in, struct builder *out, struct error *err)
{
    struct perf_script reading = {
        .out = out, .err = err, .metric = NO_ID, .first_time = NAN, .last_time = NAN
    };
    bool done = read_records(&reading, in);
    buffer_free(&reading.thread_key);
    buffer_free(&reading.chain_text);
    free(reading.chain.items);
    return done;
}

const struct reader perf_script_reader = {
    .name = "perf-script",
    .summary = "the text that `perf script` prints",
    .probe = probe_perf_script,
    .read = read_perf_script,
};
