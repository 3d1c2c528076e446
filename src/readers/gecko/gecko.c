/* The Firefox Profiler's JSON, raw as Firefox writes it or processed as Python 3.15 does. */
#include <math.h>
#include <stdlib.h>

#include "input/json_find.h"
#include "readers/common/stack_tree.h"
#include "readers/gecko/gecko_states.h"
#include "readers/reader.h"

#define MILLISECOND 1e-3

static const struct json_kind gecko_kind = {
    .name = "Gecko profile",
    .signs = { { "\"meta\":{", "\"threads\":[" }, { "\"meta\":{", "\"libs\":[" } },
};

struct gecko {
    struct json json;
    struct builder *out;
    ARRAY(struct gecko_tables) threads;
    struct gecko_tables shared;
    double interval; /* milliseconds, as all times are */
    double first_time, last_time;
    bool is_python;
};

static void read_meta(struct gecko *file)
{
    const cJSON *meta = json_record(&file->json);
    if (isnan(file->interval))
        file->interval = json_number(meta, "interval");
    file->is_python |= span_is(json_text(meta, "product"), "Python");
}

static void read_thread(struct gecko *file)
{
    struct gecko_tables tables = { 0 };
    gecko_read_tables(&file->json, file->out, &tables);
    char *key = xasprintf("thread %zu", builder_profile(file->out)->threads.count + 1);
    tables.thread =
        builder_thread(file->out, span_of(key), span_of(tables.name), span_of(tables.process));
    free(key);
    if (tables.columns[SAMPLE_STACK].count)
        ARRAY_PUSH(file->threads, tables);
    else
        gecko_tables_free(&tables);
}

/* Recurses into child processes, as deep as the JSON may nest. */
static void read_process(struct gecko *file)
{
    struct json *json = &file->json;
    for (struct span key; json_next_key(json, &key);) {
        if (span_is(key, "meta")) {
            read_meta(file);
        } else if (span_is(key, "shared")) {
            gecko_read_tables(json, file->out, &file->shared);
        } else if (span_is(key, "threads")) {
            for (JSON_ITEMS(json))
                read_thread(file);
        } else if (span_is(key, "processes")) {
            for (JSON_ITEMS(json))
                if (json_enter_object(json))
                    read_process(file);
        } else {
            json_skip(json);
        }
    }
}

static const struct gecko_tables *strings_of(const struct gecko *file,
                                             const struct gecko_tables *tables)
{
    return tables->strings.count ? tables : &file->shared;
}

static struct span text_in(const struct gecko *file, const struct gecko_tables *tables,
                           enum gecko_column column, double row)
{
    return gecko_string(strings_of(file, tables), gecko_cell(tables, column, row));
}

static bool take_number_suffix(struct span *text, uint32_t *number)
{
    struct span before, digits;
    if (!span_split_last(*text, ':', &before, &digits) || !span_to_u32(digits, number))
        return false;
    *text = before;
    return true;
}

/* "name (url:line)" or "name (url:line:column)"; anything else is a bare name. */
static struct function_key raw_function(struct builder *out, struct span location)
{
    struct function_key key = { .name = location, .file = NO_ID, .kind = FUNCTION_NATIVE };
    struct span place = location, before, script;
    if (span_ends_with(place, "]") && span_split_last(place, '[', &before, &script))
        place = before;
    size_t open = span_find(place, " (");
    if (open == NOT_FOUND || !span_take_suffix(&place, ")"))
        return key;
    place = span_from(place, open + 2);
    if (!take_number_suffix(&place, &key.first_line))
        return key;
    take_number_suffix(&place, &key.first_line);
    span_take_prefix(&place, "file://");
    key.name = span_head(location, open);
    key.file = builder_file(out, place);
    key.kind = FUNCTION_OTHER;
    return key;
}

static struct function_key processed_function(const struct gecko *file,
                                              const struct gecko_tables *tables, double row)
{
    struct function_key key = { .name = text_in(file, tables, FUNC_NAME, row) };
    struct span resource =
        text_in(file, tables, RESOURCE_NAME, gecko_cell(tables, FUNC_RESOURCE, row));
    struct span path = text_in(file, tables, FUNC_FILE, row);
    if (path.length == 0)
        path = text_in(file, &file->shared, SOURCE_FILE, gecko_cell(tables, FUNC_SOURCE, row));
    if (span_is(path, "~")) {
        key.kind = FUNCTION_MARKER;
        path = SPAN("");
    } else if (file->is_python) {
        key.kind = FUNCTION_PYTHON;
        path = path.length ? path : resource; /* a frozen module is only named there */
    } else if (gecko_cell(tables, FUNC_IS_SCRIPT, row) == 1) {
        key.kind = FUNCTION_OTHER;
    } else {
        key.kind = FUNCTION_NATIVE;
        key.module = resource;
    }
    key.file = builder_file(file->out, path);
    return key;
}

static frame_id intern_frame(struct gecko *file, const struct gecko_tables *tables, uint32_t row)
{
    bool is_raw = tables->columns[FRAME_LOCATION].count;
    double function = gecko_cell(tables, FRAME_FUNCTION, row);
    if (!is_raw && json_index(function, tables->columns[FUNC_NAME].count) == NO_ID)
        json_refuse(&file->json, "frame %u has no function in funcTable", row);
    struct function_key key =
        is_raw ? raw_function(file->out, text_in(file, tables, FRAME_LOCATION, row))
               : processed_function(file, tables, function);
    if (key.name.length == 0)
        key.name = SPAN("(anonymous)");
    return builder_frame(file->out, builder_function(file->out, key),
                         json_line_number(gecko_cell(tables, FRAME_LINE, row)));
}

/* The builder's stack for each row of the stack table. NULL after a failure. */
static stack_id *intern_stacks(struct gecko *file, const struct gecko_tables *tables)
{
    size_t frame_count =
        tables->columns[FRAME_LOCATION].count + tables->columns[FRAME_FUNCTION].count;
    size_t count = tables->columns[STACK_FRAME].count;
    frame_id *frames = ids_new(frame_count);
    stack_tree tree = { 0 };
    if (tables->columns[STACK_PREFIX].count != count)
        json_refuse(&file->json, "stackTable does not have a prefix for each frame");
    for (uint32_t row = 0; row < count && !file->json.failed; row++) {
        double prefix = gecko_cell(tables, STACK_PREFIX, row);
        uint32_t parent = json_index(prefix, count);
        uint32_t frame = json_index(gecko_cell(tables, STACK_FRAME, row), frame_count);
        if (frame == NO_ID || (parent == NO_ID && prefix >= 0)) {
            json_refuse(&file->json, "stack %u has a frame or a prefix that does not exist", row);
            break;
        }
        if (frames[frame] == NO_ID)
            frames[frame] = intern_frame(file, tables, frame);
        ARRAY_PUSH(tree, (struct stack){ parent, frames[frame] });
    }
    stack_id *stacks = file->json.failed ? NULL : stack_tree_intern(&tree, file->out);
    if (!stacks)
        json_refuse(&file->json, "the prefixes of stackTable form a loop");
    free(frames);
    free(tree.items);
    return stacks;
}

static void add_samples(struct gecko *file, const struct gecko_tables *thread,
                        const stack_id *stacks, size_t stack_count)
{
    struct span type = span_of(thread->weight_type);
    bool is_bytes = span_is(type, "bytes");
    metric_id metric = builder_metric(file->out, is_bytes ? ROLE_ALLOCATED : ROLE_TIME);
    double unit = is_bytes ? 1 : (span_is(type, "tracing-ms") ? 1 : file->interval) * MILLISECOND;
    struct gecko_states states = { 0 };
    gecko_states_read(&states, thread, strings_of(file, thread));
    double time = 0;
    for (uint32_t row = 0; row < thread->columns[SAMPLE_STACK].count; row++) {
        double delta = gecko_cell(thread, SAMPLE_TIME_DELTA, row);
        time = isnan(delta) ? gecko_cell(thread, SAMPLE_TIME, row) : time + delta;
        file->first_time = fmin(file->first_time, time);
        file->last_time = fmax(file->last_time, time);
        double stack = gecko_cell(thread, SAMPLE_STACK, row);
        double weight = gecko_cell(thread, SAMPLE_WEIGHT, row);
        uint32_t index = json_index(stack, stack_count);
        if (index == NO_ID && !isnan(stack))
            json_refuse(&file->json, "a sample has stack %g, which does not exist", stack);
        if (index == NO_ID || weight <= 0)
            continue;
        struct sample sample = { stacks[index], thread->thread, gecko_state_at(&states, time) };
        builder_add_sample(file->out, sample, metric, (isnan(weight) ? 1 : weight) * unit);
    }
    gecko_states_free(&states);
    if (!is_bytes)
        builder_set_sample_weight(file->out, metric, file->interval * MILLISECOND);
}

static void add_threads(struct gecko *file)
{
    stack_id *shared_stacks = intern_stacks(file, &file->shared);
    for (size_t i = 0; i < file->threads.count && !file->json.failed; i++) {
        const struct gecko_tables *thread = &file->threads.items[i];
        size_t own_count = thread->columns[STACK_FRAME].count;
        stack_id *own = intern_stacks(file, thread);
        if (own_count && own)
            add_samples(file, thread, own, own_count);
        else if (shared_stacks)
            add_samples(file, thread, shared_stacks, file->shared.columns[STACK_FRAME].count);
        free(own);
    }
    free(shared_stacks);
}

static bool read_gecko(struct input *in, struct builder *out, struct error *err)
{
    struct gecko file = {
        .json = json_open(in, err), .out = out, .interval = NAN, .first_time = NAN, .last_time = NAN
    };
    json_enter_document(&file.json, &gecko_kind);
    read_process(&file);
    json_leave_document(&file.json, &gecko_kind);
    if (file.threads.count && !(file.interval > 0))
        json_refuse(&file.json, "meta.interval, the time between samples, is missing");
    add_threads(&file);
    if (builder_profile(out)->samples.count == 0)
        json_refuse(&file.json, "nothing was recorded: the Gecko profile holds no samples");

    struct recording *recording = builder_recording(out);
    recording->recorder = file.is_python ? RECORDER_SAMPLING : RECORDER_UNKNOWN;
    recording->waits = WAITS_INCLUDED;
    recording->elapsed = (file.last_time - file.first_time + file.interval) * MILLISECOND;

    for (size_t i = 0; i < file.threads.count; i++)
        gecko_tables_free(&file.threads.items[i]);
    gecko_tables_free(&file.shared);
    free(file.threads.items);
    return json_close(&file.json);
}

static enum match probe_gecko(struct span head)
{
    size_t start = json_find(head, &gecko_kind);
    bool is_sure = start != NOT_FOUND && span_contains(span_from(head, start), "\"interval\"");
    return is_sure ? MATCH_SURE : MATCH_NO;
}

const struct reader gecko_reader = {
    .name = "gecko",
    .summary = "the Firefox Profiler's JSON (Python 3.15's sampler, Firefox)",
    .probe = probe_gecko,
    .read = read_gecko,
};
