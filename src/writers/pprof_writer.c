/* pprof, with a sample type for each metric. Ids and strings are numbered as the ordered samples
 * first need them. */
#include <math.h>
#include <stdlib.h>

#include "readers/common/note.h"
#include "readers/pprof/schema.h"
#include "writers/protobuf.h"
#include "writers/samples.h"
#include "writers/writer.h"

#define LARGEST_VALUE 9.2e18 /* of an int64 */

struct pprof_writer {
    const struct profile *profile;
    ARRAY(const struct metric *) metrics; /* the default last, where other tools expect it */
    struct buffer bytes;
    struct buffer message, list; /* of the sample being written */
    struct string_pool strings, modules;
    uint32_t *location_ids, *function_ids; /* by frame; by function, with one for unknown */
    uint32_t location_count, function_count;
};

static uint32_t string_index(struct pprof_writer *writer, const char *text)
{
    return string_pool_intern(&writer->strings, span_of(text));
}

static uint64_t value_of(const struct metric *metric, double amount)
{
    double value = round(written_amount(metric, amount));
    return fabs(value) < LARGEST_VALUE ? (uint64_t)(int64_t)value : 0;
}

static bool check_values(const struct profile *profile, const struct metric *metric,
                         struct error *err)
{
    for (uint32_t i = 0; i <= metric->samples.count; i++) {
        double amount = i < metric->samples.count ? metric->samples.items[i]
                                                  : round(unplaced_cost(profile, metric));
        double value = written_amount(metric, amount);
        /* A part of a byte is only what is left of a change of unit. */
        if (!(fabs(value) < LARGEST_VALUE) || (value != round(value) && metric->unit != UNIT_BYTES))
            return fail(err, 0,
                        "cannot be written as pprof, which holds whole numbers of 64 bits: %.80s "
                        "has %.12g; write collapsed stacks (.folded)",
                        metric->name, amount);
    }
    return true;
}

static int by_metric_name(const void *a, const void *b)
{
    return strcmp((*(const struct metric *const *)a)->name,
                  (*(const struct metric *const *)b)->name);
}

static void choose_metrics(struct pprof_writer *writer)
{
    const struct profile *profile = writer->profile;
    for (metric_id id = 0; id < profile->metrics.count; id++)
        if (id != profile->recording.default_metric && is_on_stacks(&profile->metrics.items[id]))
            ARRAY_PUSH(writer->metrics, &profile->metrics.items[id]);
    ARRAY_SORT(writer->metrics, by_metric_name);
    ARRAY_PUSH(writer->metrics, default_metric(profile));
}

static void put_value_type(struct pprof_writer *writer, unsigned field, const struct metric *metric)
{
    const char *unit = metric->unit == UNIT_SECONDS ? "nanoseconds"
                       : metric->unit == UNIT_BYTES ? "bytes"
                                                    : "count";
    put_number(&writer->message, VALUE_TYPE_NAME, string_index(writer, metric->name));
    put_number(&writer->message, VALUE_TYPE_UNIT, string_index(writer, unit));
    put_message(&writer->bytes, field, &writer->message);
}

static void put_head(struct pprof_writer *writer)
{
    const struct profile *profile = writer->profile;
    string_index(writer, "");
    for (size_t i = 0; i < writer->metrics.count; i++) {
        const struct metric *metric = writer->metrics.items[i];
        put_value_type(writer, PROFILE_SAMPLE_TYPE, metric);
        struct buffer note = { 0 };
        note_write(&note, profile, (metric_id)(metric - profile->metrics.items));
        put_number(&writer->bytes, PROFILE_COMMENT, string_index(writer, buffer_text(&note)));
        buffer_free(&note);
    }
    const struct metric *chosen = ARRAY_LAST(writer->metrics);
    put_number(&writer->bytes, PROFILE_DEFAULT_TYPE, string_index(writer, chosen->name));
    put_value_type(writer, PROFILE_PERIOD_TYPE, chosen);
    put_number(&writer->bytes, PROFILE_PERIOD, value_of(chosen, chosen->sample_weight));
    put_number(&writer->bytes, PROFILE_DURATION,
               value_of(&(struct metric){ .unit = UNIT_SECONDS }, profile->recording.elapsed));
}

static uint32_t mapping_id(struct pprof_writer *writer, const char *module)
{
    if (!module)
        return 0;
    size_t known = writer->modules.strings.count;
    uint32_t id = string_pool_intern(&writer->modules, span_of(module)) + 1;
    if (id > known) {
        struct buffer message = { 0 };
        put_number(&message, ENTRY_ID, id);
        put_number(&message, MAPPING_FILE, string_index(writer, module));
        put_number(&message, MAPPING_HAS_FUNCTIONS, 1);
        put_message(&writer->bytes, PROFILE_MAPPING, &message);
        buffer_free(&message);
    }
    return id;
}

/* It has no system name: pprof would take one that equals the name for C++, and drop "<module>". */
static uint32_t function_number(struct pprof_writer *writer, function_id function)
{
    const struct profile *profile = writer->profile;
    uint32_t *id = &writer->function_ids[function == NO_ID ? profile->functions.count : function];
    if (*id != NO_ID)
        return *id;
    struct function found = function_or_unknown(profile, function);
    struct buffer message = { 0 };
    *id = ++writer->function_count;
    put_number(&message, ENTRY_ID, *id);
    put_number(&message, FUNCTION_FIELD_NAME, string_index(writer, found.name));
    put_number(&message, FUNCTION_FIELD_FILE,
               string_index(writer, profile_path(profile, found.file)));
    put_number(&message, FUNCTION_FIELD_START_LINE, found.first_line);
    put_number(&message, FUNCTION_FIELD_KIND, found.kind + 1U);
    put_message(&writer->bytes, PROFILE_FUNCTION, &message);
    buffer_free(&message);
    return *id;
}

static uint32_t location_id(struct pprof_writer *writer, frame_id frame)
{
    uint32_t *id = &writer->location_ids[frame];
    if (*id != NO_ID)
        return *id;
    const struct profile *profile = writer->profile;
    struct frame found = profile->frames.items[frame];
    struct function function = function_or_unknown(profile, found.function);
    struct place place = place_of_line(profile, found.line);
    struct buffer message = { 0 }, line = { 0 };
    put_number(&line, LINE_FUNCTION, function_number(writer, found.function));
    put_number(&line, LINE_NUMBER, place.line);
    if (place.file != function.file)
        put_number(&line, LINE_OTHER_FILE, string_index(writer, profile_path(profile, place.file)));
    *id = ++writer->location_count;
    put_number(&message, ENTRY_ID, *id);
    put_number(&message, LOCATION_MAPPING, mapping_id(writer, function.module));
    put_message(&message, LOCATION_LINE, &line);
    put_message(&writer->bytes, PROFILE_LOCATION, &message);
    buffer_free(&message);
    buffer_free(&line);
    return *id;
}

/* Nothing for no text and a 0. */
static void put_label(struct pprof_writer *writer, const char *key, const char *text,
                      unsigned number)
{
    if (!text && number == 0)
        return;
    put_number(&writer->list, LABEL_KEY, string_index(writer, key));
    put_number(&writer->list, LABEL_TEXT, string_index(writer, text));
    put_number(&writer->list, LABEL_NUMBER, number);
    put_message(&writer->message, SAMPLE_LABEL, &writer->list);
}

static void put_sample(struct pprof_writer *writer, struct sample sample, const double *amounts)
{
    const struct profile *profile = writer->profile;
    bool has_value = false;
    for (size_t i = 0; i < writer->metrics.count; i++)
        has_value |= value_of(writer->metrics.items[i], amounts[i]) != 0;
    if (!has_value)
        return;
    for (stack_id at = sample.stack; at != NO_ID; at = profile->stacks.items[at].parent)
        put_varint(&writer->list, location_id(writer, profile->stacks.items[at].frame));
    put_message(&writer->message, SAMPLE_LOCATION, &writer->list);
    for (size_t i = 0; i < writer->metrics.count; i++)
        put_varint(&writer->list, value_of(writer->metrics.items[i], amounts[i]));
    put_message(&writer->message, SAMPLE_VALUE, &writer->list);
    if (sample.thread != NO_ID) {
        const struct thread *thread = &profile->threads.items[sample.thread];
        put_label(writer, LABEL_THREAD_NAME, thread->name, 0);
        put_label(writer, LABEL_PROCESS, thread->process, 0);
        put_label(writer, LABEL_GPU_STREAM, NULL, thread->is_gpu_stream);
    }
    put_label(writer, LABEL_THREAD_STATE, NULL, sample.state);
    put_message(&writer->bytes, PROFILE_SAMPLE, &writer->message);
}

static void put_samples(struct pprof_writer *writer)
{
    const struct profile *profile = writer->profile;
    double amounts[METRIC_LIMIT] = { 0 };
    id_list order = order_samples(profile);
    for (size_t row = 0; row < order.count; row++) {
        for (size_t i = 0; i < writer->metrics.count; i++)
            amounts[i] = writer->metrics.items[i]->samples.items[order.items[row]];
        put_sample(writer, profile->samples.items[order.items[row]], amounts);
    }
    free(order.items);
    for (size_t i = 0; i < writer->metrics.count; i++)
        amounts[i] = unplaced_cost(profile, writer->metrics.items[i]);
    put_sample(writer, (struct sample){ NO_ID, NO_ID }, amounts);
}

static bool write_message(struct pprof_writer *writer, FILE *out, struct error *err)
{
    choose_metrics(writer);
    for (size_t i = 0; i < writer->metrics.count; i++)
        if (!check_values(writer->profile, writer->metrics.items[i], err))
            return false;
    put_head(writer);
    put_samples(writer);
    for (size_t i = 0; i < writer->strings.strings.count; i++)
        put_bytes(&writer->bytes, PROFILE_STRING, writer->strings.strings.items[i]);
    write_gzipped(buffer_span(&writer->bytes), out);
    return true;
}

bool write_pprof(const struct profile *profile, FILE *out, struct error *err)
{
    if (!require_stacks(profile, "pprof", err))
        return false;
    struct pprof_writer writer = {
        .profile = profile,
        .location_ids = ids_new(profile->frames.count),
        .function_ids = ids_new(profile->functions.count + 1),
    };
    bool done = write_message(&writer, out, err);
    free(writer.metrics.items);
    buffer_free(&writer.bytes);
    buffer_free(&writer.message);
    buffer_free(&writer.list);
    string_pool_free(&writer.strings);
    string_pool_free(&writer.modules);
    free(writer.location_ids);
    free(writer.function_ids);
    return done;
}
