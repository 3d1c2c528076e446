/* speedscope's JSON, sampled or evented. The frames may come after the profiles that use them. */
#include <math.h>
#include <stdlib.h>

#include "input/json_find.h"
#include "readers/common/code_kind.h"
#include "readers/common/stack_tree.h"
#include "readers/reader.h"

#define PYINSTRUMENT_INTERVAL 0.001

static const struct json_kind speedscope_kind = {
    .name = "speedscope profile",
    .signs = { { "\"profiles\":[", "\"shared\":{" },
               { "\"profiles\":[", "\"$schema\":\"https://www.speedscope.app" },
               { "\"shared\":{\"frames\":[", "\"$schema\":" } },
};

static const struct weight_unit {
    const char *name;
    enum unit unit;
    double scale;
} weight_units[] = {
    { "none", UNIT_COUNT, 1 },
    { "seconds", UNIT_SECONDS, 1 },
    { "milliseconds", UNIT_SECONDS, 1e-3 },
    { "microseconds", UNIT_SECONDS, 1e-6 },
    { "nanoseconds", UNIT_SECONDS, 1e-9 },
    { "bytes", UNIT_BYTES, 1 },
};

/* What the format calls a profile. */
struct track {
    const char *name;
    const struct weight_unit *unit;
    bool is_evented;
    id_list nodes;
    json_numbers weights;
};

struct speedscope {
    struct json json;
    struct builder *out;
    enum recorder recorder;
    bool is_reexported; /* by speedscope itself, from a format that we cannot know */
    ARRAY(struct track) tracks;
    ARRAY(struct function_key) frames; /* `first_line` is whatever line the file gives */
    stack_tree tree;                   /* of the file's own frame numbers, at first */
    struct id_map children;
};

static uint32_t child_node(struct speedscope *file, uint32_t parent, double frame_number)
{
    uint32_t frame = json_index(frame_number, NO_ID);
    if (frame == NO_ID)
        json_fail(&file->json, "a frame's index is not a whole number from 0");
    uint32_t *node = id_map_at(&file->children, pair_key(parent, frame));
    if (*node == NO_ID) {
        *node = (uint32_t)file->tree.count;
        ARRAY_PUSH(file->tree, (struct stack){ parent, frame });
    }
    return *node;
}

static void read_samples(struct speedscope *file, struct track *track)
{
    for (JSON_ITEMS(&file->json)) {
        uint32_t node = NO_ID;
        if (json_enter_array(&file->json))
            while (json_next_item(&file->json))
                node = child_node(file, node, json_read_number(&file->json));
        ARRAY_PUSH(track->nodes, node);
    }
}

static void read_events(struct speedscope *file, struct track *track)
{
    uint32_t node = NO_ID;
    double last = -INFINITY;
    track->is_evented = true;
    for (JSON_ITEMS(&file->json)) {
        const cJSON *event = json_record(&file->json);
        double at = json_number(event, "at"), frame = json_number(event, "frame");
        if (!(at >= last))
            json_fail(&file->json, "an event has no time, or is earlier than the one before it");
        if (node != NO_ID && at > last) {
            ARRAY_PUSH(track->nodes, node);
            ARRAY_PUSH(track->weights, at - last);
        }
        last = at;
        if (span_is(json_text(event, "type"), "O"))
            node = child_node(file, node, frame);
        else if (node != NO_ID && file->tree.items[node].frame == frame)
            node = file->tree.items[node].parent;
        else
            json_fail(&file->json, "an event closes a frame that is not the latest one opened");
    }
}

static void read_unit(struct json *json, struct track *track)
{
    struct span name = json_as_text(json_record(json));
    for (size_t i = 0; i < COUNT(weight_units); i++) {
        if (span_is(name, weight_units[i].name)) {
            track->unit = &weight_units[i];
            return;
        }
    }
    if (name.length)
        json_fail(json, "the unit '%.*s' is not one of speedscope's", SPAN_QUOTED(name));
}

static void read_track(struct speedscope *file)
{
    struct json *json = &file->json;
    struct track track = { .unit = &weight_units[0] };
    for (JSON_MEMBERS(json, key)) {
        if (span_is(key, "samples"))
            read_samples(file, &track);
        else if (span_is(key, "weights"))
            json_read_numbers(json, &track.weights);
        else if (span_is(key, "events"))
            read_events(file, &track);
        else if (span_is(key, "unit"))
            read_unit(json, &track);
        else if (span_is(key, "name"))
            track.name = builder_string(file->out, json_as_text(json_record(json)));
        else
            json_skip(json);
    }
    if (track.nodes.count != track.weights.count)
        json_fail(json, "a profile has %zu samples and %zu weights", track.nodes.count,
                  track.weights.count);
    ARRAY_PUSH(file->tracks, track);
}

static void read_frame(struct speedscope *file)
{
    const cJSON *frame = json_record(&file->json);
    struct span name = json_text(frame, "name"), path = json_text(frame, "file");
    struct function_key key = {
        .name = span_of(builder_string(file->out, name.length ? name : SPAN("(anonymous)"))),
        .first_line = json_line_number(json_number(frame, "line")),
    };
    bool is_builtin = span_is(path, "<built-in>");
    key.kind = is_builtin ? FUNCTION_BUILTIN : guess_function_kind(name, path, key.first_line);
    if (span_is(name, "[out-of-context]"))
        key.kind = FUNCTION_MARKER;
    key.file = is_builtin ? NO_ID : builder_file(file->out, path);
    ARRAY_PUSH(file->frames, key);
}

static void read_shared(struct speedscope *file)
{
    for (JSON_MEMBERS(&file->json, key)) {
        if (!span_is(key, "frames"))
            json_skip(&file->json);
        else
            for (JSON_ITEMS(&file->json))
                read_frame(file);
    }
}

static void read_exporter(struct speedscope *file)
{
    struct span exporter = json_as_text(json_record(&file->json));
    file->is_reexported = span_starts_with(exporter, "speedscope");
    if (span_starts_with(exporter, "py-spy"))
        file->recorder = RECORDER_PY_SPY;
    else if (span_starts_with(exporter, "pyinstrument"))
        file->recorder = RECORDER_PYINSTRUMENT;
    else if (span_contains(exporter, "Austin"))
        file->recorder = RECORDER_AUSTIN;
}

/* Samplers give the line being run, and the others the line where a function starts. */
static bool has_running_lines(const struct speedscope *file)
{
    for (size_t i = 0; i < file->tracks.count; i++)
        if (file->tracks.items[i].is_evented)
            return false;
    return !file->is_reexported && file->recorder != RECORDER_PYINSTRUMENT;
}

/* py-spy puts `process 12:"CMD"` and `thread (34): NAME` at the root of each stack. */
static bool names_an_owner(const struct speedscope *file, struct function_key key)
{
    return file->recorder == RECORDER_PY_SPY && key.file == NO_ID &&
           (span_starts_with(key.name, "process ") || span_starts_with(key.name, "thread ("));
}

static frame_id intern_frame(struct builder *out, struct function_key key, bool is_running_line)
{
    if (key.file == NO_ID && span_is(key.name, "[self]"))
        return NO_ID;
    uint32_t line = is_running_line ? key.first_line : 0;
    key.first_line -= line;
    return builder_frame(out, builder_function(out, key), line);
}

static void resolve_frames(struct speedscope *file)
{
    bool has_lines = has_running_lines(file);
    frame_id *frames = ids_new(file->frames.count);
    for (size_t i = 0; i < file->frames.count; i++)
        if (!names_an_owner(file, file->frames.items[i]))
            frames[i] = intern_frame(file->out, file->frames.items[i], has_lines);
    for (size_t i = 0; i < file->tree.count; i++) {
        uint32_t *frame = &file->tree.items[i].frame;
        if (*frame < file->frames.count)
            *frame = frames[*frame];
        else
            json_refuse(&file->json, "a stack uses frame %u, but there are only %zu frames", *frame,
                        file->frames.count);
    }
    free(frames);
}

static metric_id metric_for(struct builder *out, enum unit unit, bool file_has_time)
{
    if (unit == UNIT_COUNT)
        return builder_named_metric(out, SPAN("weight"), unit,
                                    file_has_time ? ROLE_OTHER : ROLE_TIME);
    return builder_metric(out, unit == UNIT_BYTES ? ROLE_ALLOCATED : ROLE_TIME);
}

/* py-spy's `Process 12 Thread 34 "NAME"` goes by NAME, which is the same in the next run. */
static thread_id thread_of(const struct speedscope *file, const char *key, struct span title)
{
    struct span process = SPAN(""), ids, name;
    if (file->recorder != RECORDER_PY_SPY || !span_split(title, '"', &ids, &name) ||
        !span_take_suffix(&name, "\""))
        return builder_thread(file->out, span_of(key), title, process);
    if (span_take_prefix(&ids, "Process "))
        span_next_word(&ids, &process);
    return builder_thread(file->out, span_of(key), name.length ? name : span_trim(ids), process);
}

static void add_track(struct speedscope *file, size_t number, metric_id metric,
                      const stack_id *stacks)
{
    const struct track *track = &file->tracks.items[number];
    struct recording *recording = builder_recording(file->out);
    char *key = xasprintf("profile %zu", number + 1);
    thread_id thread = thread_of(file, key, span_of(track->name));
    double sum = 0, least = INFINITY;
    for (size_t i = 0; i < track->nodes.count; i++) {
        double weight = track->weights.items[i] * track->unit->scale;
        if (weight < 0)
            json_refuse(&file->json, "sample %zu of %s has a negative weight", i + 1, key);
        if (track->nodes.items[i] == NO_ID || !(weight > 0))
            continue;
        struct sample sample = { .stack = stacks[track->nodes.items[i]], .thread = thread };
        builder_add_sample(file->out, sample, metric, weight);
        sum += weight;
        least = fmin(least, weight);
    }
    free(key);
    if (track->is_evented && track->unit->unit == UNIT_SECONDS)
        recording->elapsed = fmax(recording->elapsed, sum);
    double known = builder_profile(file->out)->metrics.items[metric].sample_weight;
    if (file->recorder == RECORDER_PYINSTRUMENT)
        builder_set_sample_weight(file->out, metric, PYINSTRUMENT_INTERVAL);
    else if (!track->is_evented && sum > 0 && (known == 0 || least < known))
        builder_set_sample_weight(file->out, metric, least);
}

static void add_tracks(struct speedscope *file)
{
    bool has_time = false;
    for (size_t i = 0; i < file->tracks.count; i++)
        has_time |= file->tracks.items[i].unit->unit == UNIT_SECONDS;
    stack_id *stacks = stack_tree_intern(&file->tree, file->out);
    for (size_t i = 0; i < file->tracks.count; i++)
        add_track(file, i, metric_for(file->out, file->tracks.items[i].unit->unit, has_time),
                  stacks);
    free(stacks);
    if (builder_profile(file->out)->samples.count == 0)
        json_refuse(&file->json, "nothing was recorded: the speedscope file holds no samples");
    struct recording *recording = builder_recording(file->out);
    recording->recorder = file->recorder;
    recording->waits = file->recorder == RECORDER_PYINSTRUMENT ? WAITS_INCLUDED : WAITS_UNKNOWN;
}

static void free_speedscope(struct speedscope *file)
{
    for (size_t i = 0; i < file->tracks.count; i++) {
        free(file->tracks.items[i].nodes.items);
        free(file->tracks.items[i].weights.items);
    }
    free(file->tracks.items);
    free(file->frames.items);
    free(file->tree.items);
    id_map_free(&file->children);
}

static bool read_speedscope(struct input *in, struct builder *out, struct error *err)
{
    struct speedscope file = { .json = json_open(in, err), .out = out };
    json_enter_document(&file.json, &speedscope_kind);
    for (struct span key; json_next_key(&file.json, &key);) {
        if (span_is(key, "shared"))
            read_shared(&file);
        else if (span_is(key, "exporter"))
            read_exporter(&file);
        else if (!span_is(key, "profiles"))
            json_skip(&file.json);
        else
            for (JSON_ITEMS(&file.json))
                read_track(&file);
    }
    json_leave_document(&file.json, &speedscope_kind);
    resolve_frames(&file);
    if (!file.json.failed)
        add_tracks(&file);
    free_speedscope(&file);
    return json_close(&file.json);
}

static enum match probe_speedscope(struct span head)
{
    return json_find(head, &speedscope_kind) != NOT_FOUND ? MATCH_SURE : MATCH_NO;
}

const struct reader speedscope_reader = {
    .name = "speedscope",
    .summary = "speedscope's JSON (py-spy, pyinstrument)",
    .probe = probe_speedscope,
    .read = read_speedscope,
};
