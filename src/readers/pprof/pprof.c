/* pprof's profile.proto, as Go and many continuous profilers write it. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "readers/common/code_kind.h"
#include "readers/pprof/locations.h"
#include "readers/pprof/probe.h"
#include "readers/pprof/types.h"
#include "readers/pprof/wire.h"

enum label_use { USE_THREAD_NAME, USE_THREAD_ID, USE_PROCESS, USE_STATE, USE_GPU_STREAM, USE_NONE };

static const struct {
    const char *key;
    enum label_use use;
} known_labels[] = {
    { LABEL_THREAD_NAME, USE_THREAD_NAME }, { "thread_name", USE_THREAD_NAME },
    { "thread.name", USE_THREAD_NAME },     { "thread", USE_THREAD_NAME },
    { "thread id", USE_THREAD_ID },         { "thread_id", USE_THREAD_ID },
    { "thread.id", USE_THREAD_ID },         { "tid", USE_THREAD_ID },
    { LABEL_PROCESS, USE_PROCESS },         { "pid", USE_PROCESS },
    { LABEL_THREAD_STATE, USE_STATE },      { LABEL_GPU_STREAM, USE_GPU_STREAM },
};

struct pprof {
    struct pprof_document document;
    struct builder *out;
    struct pprof_types types;
    struct pprof_locations locations;
    uint32_t *label_uses; /* of each string, once it has been a key */
    struct buffer joined_ids, labels_text;
    struct string_pool label_sets;
    id_list threads; /* of each set of labels */
    bool has_negative_values;
};

struct parsed_sample {
    struct sample sample;
    int64_t values[METRIC_LIMIT];
};

/* One sample's fields. */
struct sample_parts {
    struct span ids;
    size_t id_fields, value_count;
    int64_t *values; /* room for METRIC_LIMIT */
    struct span labels[USE_NONE];
};

static enum label_use use_of(struct pprof *reading, struct span label)
{
    uint64_t key = varint_field(label, LABEL_KEY);
    struct span text = pprof_string(&reading->document, key);
    if (reading->document.failed)
        return USE_NONE;
    uint32_t *use = &reading->label_uses[key];
    if (*use == NO_ID) {
        *use = USE_NONE;
        for (size_t i = 0; i < COUNT(known_labels); i++)
            if (span_is_ignoring_case(text, known_labels[i].key))
                *use = known_labels[i].use;
    }
    return (enum label_use)(*use);
}

/* Its text, or else its number, after a prefix. Nothing for a label that is absent. */
static void add_label_value(struct pprof *reading, struct buffer *out, const char *prefix,
                            struct span label)
{
    if (label.length == 0)
        return;
    buffer_add_text(out, prefix);
    uint64_t text = varint_field(label, LABEL_TEXT);
    if (text)
        buffer_add(out, pprof_string(&reading->document, text));
    else
        buffer_printf(out, "%" PRId64, (int64_t)varint_field(label, LABEL_NUMBER));
}

static thread_id add_thread(struct pprof *reading, const struct span *labels)
{
    struct buffer key = { 0 }, name = { 0 }, process = { 0 };
    add_label_value(reading, &name, "", labels[USE_THREAD_NAME]);
    add_label_value(reading, &process, "", labels[USE_PROCESS]);
    add_label_value(reading, &key, "process ", labels[USE_PROCESS]);
    add_label_value(reading, &key, key.length ? " thread " : "thread ",
                    labels[labels[USE_THREAD_ID].length ? USE_THREAD_ID : USE_THREAD_NAME]);
    thread_id thread =
        builder_thread(reading->out, buffer_span(&key), buffer_span(&name), buffer_span(&process));
    if (labels[USE_GPU_STREAM].length)
        builder_mark_gpu_stream(reading->out, thread);
    buffer_free(&key);
    buffer_free(&name);
    buffer_free(&process);
    return thread;
}

static thread_id thread_of(struct pprof *reading, const struct span *labels)
{
    buffer_truncate(&reading->labels_text, 0);
    for (enum label_use use = USE_THREAD_NAME; use <= USE_PROCESS; use++)
        buffer_add(&reading->labels_text, labels[use]);
    if (reading->labels_text.length == 0)
        return NO_ID;
    uint32_t set = string_pool_intern(&reading->label_sets, buffer_span(&reading->labels_text));
    if (set == reading->threads.count)
        ARRAY_PUSH(reading->threads, add_thread(reading, labels));
    return reading->threads.items[set];
}

/* Ids come packed in one field as a rule, and otherwise are joined into such a list. */
static void add_ids(struct pprof *reading, struct sample_parts *parts, struct span ids)
{
    if (++parts->id_fields == 1) {
        parts->ids = ids;
        return;
    }
    if (parts->id_fields == 2) {
        buffer_truncate(&reading->joined_ids, 0);
        buffer_add(&reading->joined_ids, parts->ids);
    }
    buffer_add(&reading->joined_ids, ids);
    parts->ids = buffer_span(&reading->joined_ids);
}

static void add_values(struct pprof *reading, struct sample_parts *parts, struct span values)
{
    for (uint64_t value; take_varint(&values, &value); parts->value_count++)
        if (parts->value_count < METRIC_LIMIT)
            parts->values[parts->value_count] = (int64_t)value;
    pprof_expect_end(&reading->document, values);
}

static bool split_sample(struct pprof *reading, struct span message, struct sample_parts *parts)
{
    for (struct field field; take_field(&message, &field);) {
        enum label_use use = field.number == SAMPLE_LABEL ? use_of(reading, field.bytes) : USE_NONE;
        if (use != USE_NONE)
            parts->labels[use] = field.bytes;
        else if (field.number == SAMPLE_LOCATION)
            add_ids(reading, parts, field.bytes);
        else if (field.number == SAMPLE_VALUE)
            add_values(reading, parts, field.bytes);
    }
    pprof_expect_end(&reading->document, message);
    if (parts->value_count != reading->types.count)
        pprof_fail(&reading->document, "a sample has %zu values for %zu sample types",
                   parts->value_count, reading->types.count);
    return !reading->document.failed;
}

static void parse_sample(struct pprof *reading, struct span message, struct parsed_sample *parsed)
{
    struct sample_parts parts = { .values = parsed->values };
    if (!split_sample(reading, message, &parts))
        return;
    uint64_t state = varint_field(parts.labels[USE_STATE], LABEL_NUMBER);
    parsed->sample = (struct sample){
        .stack = pprof_stack(&reading->locations, parts.ids, parts.id_fields == 1),
        .thread = thread_of(reading, parts.labels),
        .state = state <= STATE_OFF_CPU ? (enum thread_state)state : STATE_UNKNOWN,
    };
}

static void add_samples(struct pprof *reading, const struct parsed_sample *batch, size_t count)
{
    for (metric_id metric = 0; metric < reading->types.count; metric++) {
        for (const struct parsed_sample *parsed = batch; parsed < batch + count; parsed++) {
            reading->has_negative_values |= parsed->values[metric] < 0;
            builder_add_sample(reading->out, parsed->sample, metric,
                               (double)parsed->values[metric] / reading->types.divisors[metric]);
        }
    }
}

/* Looking at several samples at once lets the waits for memory overlap. */
static void read_batch(struct pprof *reading, struct span *rest)
{
    struct span samples[PPROF_BATCH], ids[PPROF_BATCH];
    size_t count = 0;
    for (struct field field; count < PPROF_BATCH && take_field(rest, &field);) {
        if (field.number != PROFILE_SAMPLE)
            continue;
        struct span message = samples[count] = field.bytes;
        ids[count++] = take_field(&message, &field) ? field.bytes : SPAN("");
    }
    pprof_prefetch_stacks(&reading->locations, ids, count);
    struct parsed_sample batch[PPROF_BATCH];
    for (size_t i = 0; i < count && !reading->document.failed; i++)
        parse_sample(reading, samples[i], &batch[i]);
    if (!reading->document.failed)
        add_samples(reading, batch, count);
}

static void read_samples(struct pprof *reading, struct input *in)
{
    struct pprof_document *document = &reading->document;
    reading->locations = read_pprof_locations(document, reading->out, reading->types.is_ours);
    reading->label_uses = ids_new(document->strings.count);
    for (struct span rest = document->bytes; rest.length && !document->failed;) {
        read_batch(reading, &rest);
        if (!input_report_work(in, document->bytes.length - rest.length))
            return;
    }

    const struct profile *profile = builder_profile(reading->out);
    if (profile->samples.count == 0)
        pprof_fail(document, "nothing was recorded: there are no samples");
    if (!reading->types.is_ours)
        builder_recording(reading->out)->is_python = shows_python_process(profile);
    if (reading->has_negative_values)
        builder_add_caveat(reading->out, "Some values are negative, as in a difference of two "
                                         "profiles, so shares can pass 100%%.");
}

static bool read_pprof(struct input *in, struct builder *out, struct error *err)
{
    struct pprof reading = { .out = out };
    if (pprof_open(&reading.document, input_peek_whole(in), err))
        read_pprof_types(&reading.document, out, &reading.types);
    if (!reading.document.failed)
        read_samples(&reading, in);
    pprof_locations_free(&reading.locations);
    free(reading.label_uses);
    buffer_free(&reading.joined_ids);
    buffer_free(&reading.labels_text);
    string_pool_free(&reading.label_sets);
    free(reading.threads.items);
    pprof_close(&reading.document);
    return !reading.document.failed;
}

const struct reader pprof_reader = {
    .name = "pprof",
    .summary = "profile.proto, from Go and from continuous profilers",
    .is_binary = true,
    .probe = probe_pprof,
    .read = read_pprof,
};
