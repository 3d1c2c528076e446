/* Files each event under its track. */
#include <math.h>

#include "readers/trace_event/trace.h"

/* The members that matter, of an event and of its arguments. */
enum key {
    KEY_PHASE,
    KEY_CATEGORY,
    KEY_NAME,
    KEY_PROCESS,
    KEY_THREAD,
    KEY_TIME,
    KEY_DURATION,
    KEY_THREAD_DURATION,
    KEY_FLOW,
    KEY_GIVEN_NAME, /* the first of the arguments */
    KEY_FILE,
    KEY_LINE,
    KEY_CORRELATION,
    KEY_BYTES,
    KEY_IN_USE,
    KEY_DEVICE_TYPE,
    KEY_DEVICE,
    KEY_COUNT
};

static const struct span event_keys[KEY_COUNT] = {
    [KEY_PHASE] = JSON_KEY("ph"),
    [KEY_CATEGORY] = JSON_KEY("cat"),
    [KEY_NAME] = JSON_KEY("name"),
    [KEY_PROCESS] = JSON_KEY("pid"),
    [KEY_THREAD] = JSON_KEY("tid"),
    [KEY_TIME] = JSON_KEY("ts"),
    [KEY_DURATION] = JSON_KEY("dur"),
    [KEY_THREAD_DURATION] = JSON_KEY("tdur"),
    [KEY_FLOW] = JSON_KEY("id"),
    [KEY_GIVEN_NAME] = JSON_KEY("name"),
    [KEY_FILE] = JSON_KEY("filename"),
    [KEY_LINE] = JSON_KEY("line"),
    [KEY_CORRELATION] = JSON_KEY("correlation"),
    [KEY_BYTES] = JSON_KEY("Bytes"),
    [KEY_IN_USE] = JSON_KEY("Total Allocated"),
    [KEY_DEVICE_TYPE] = JSON_KEY("Device Type"),
    [KEY_DEVICE] = JSON_KEY("Device Id"),
};

static const struct json_filter event_filter = { event_keys, KEY_COUNT, .inner = JSON_KEY("args"),
                                                 .inner_from = KEY_GIVEN_NAME };

struct event {
    const cJSON *members[KEY_COUNT];
    struct span name;
    double time;
};

/* An id is a number or a text. Printing a number is slow, so a key holds its bytes. */
static void add_id_to_key(struct buffer *key, const cJSON *id)
{
    double number = json_as_number(id);
    buffer_add(key, (struct span){ (const char *)&number, sizeof number });
    if (isnan(number))
        buffer_add(key, json_as_text(id));
    buffer_add_byte(key, '\0');
}

static void print_id(struct buffer *out, const cJSON *id)
{
    if (cJSON_IsString(id))
        buffer_add(out, json_as_text(id));
    else
        buffer_printf(out, "%.17g", cJSON_IsNumber(id) ? json_as_number(id) : 0);
}

static uint32_t process_of(struct trace *trace, const struct event *event)
{
    buffer_truncate(&trace->key, 0);
    add_id_to_key(&trace->key, event->members[KEY_PROCESS]);
    uint32_t id = string_pool_intern(&trace->process_keys, buffer_span(&trace->key));
    if (id == trace->process_names.count)
        ARRAY_PUSH(trace->process_names, NULL);
    return id;
}

static struct trace_track new_track(struct trace *trace, const struct event *event)
{
    struct trace_track track = { .process = process_of(trace, event), .thread = NO_ID };
    buffer_truncate(&trace->key, 0);
    print_id(&trace->key, event->members[KEY_PROCESS]);
    buffer_add_byte(&trace->key, '/');
    print_id(&trace->key, event->members[KEY_THREAD]);
    track.key = builder_string(trace->out, buffer_span(&trace->key));
    return track;
}

static struct trace_track *track_of(struct trace *trace, const struct event *event)
{
    buffer_truncate(&trace->key, 0);
    add_id_to_key(&trace->key, event->members[KEY_PROCESS]);
    add_id_to_key(&trace->key, event->members[KEY_THREAD]);
    uint32_t id = string_pool_intern(&trace->track_keys, buffer_span(&trace->key));
    if (id == trace->tracks.count)
        ARRAY_PUSH(trace->tracks, new_track(trace, event));
    return &trace->tracks.items[id];
}

/* Numbers the ids from 0, in order of arrival. */
static uint32_t number_id(struct id_map *map, const cJSON *id)
{
    double number = json_as_number(id);
    if (!(number >= 0 && number < 0x1p63))
        return NO_ID;
    uint32_t *known = id_map_at(map, (uint64_t)number);
    if (*known == NO_ID)
        *known = (uint32_t)map->ids.count - 1;
    return *known;
}

static struct trace_span new_span(struct trace *trace, const struct event *event)
{
    struct trace_naming naming = {
        .name = event->name,
        .category = json_as_text(event->members[KEY_CATEGORY]),
        .file = json_as_text(event->members[KEY_FILE]),
    };
    if (naming.file.length)
        naming.line = json_line_number(json_as_number(event->members[KEY_LINE]));
    struct trace_span span = {
        .start = event->time,
        .label = trace_label(trace, naming),
        .order = trace->event_count,
        .launch = number_id(&trace->correlations, event->members[KEY_CORRELATION]),
    };
    if (span.launch == trace->launches.count)
        ARRAY_PUSH(trace->launches, (struct trace_launch){ .sample.stack = NO_ID });
    return span;
}

static void read_whole_span(struct trace *trace, const struct event *event)
{
    double duration = json_as_number(event->members[KEY_DURATION]);
    if (isnan(duration))
        duration = json_as_number(event->members[KEY_THREAD_DURATION]);
    double end = event->time + round(duration * 1000);
    if (duration < 0 || !isfinite(end)) {
        trace->unusable_count++;
        return;
    }
    struct trace_span span = new_span(trace, event);
    span.end = end;
    trace->last_time = fmax(trace->last_time, end);
    if (trace->labels.items[span.label].frame != NO_ID) {
        struct trace_track *track = track_of(trace, event);
        ARRAY_PUSH(track->spans, span);
    }
}

static void read_edge(struct trace *trace, const struct event *event, bool begins)
{
    struct trace_span end = { .start = event->time, .label = NO_ID, .order = trace->event_count };
    struct trace_track *track = track_of(trace, event);
    ARRAY_PUSH(track->edges, begins ? new_span(trace, event) : end);
}

static void read_memory(struct trace *trace, const struct event *event)
{
    bool is_gpu = json_as_number(event->members[KEY_DEVICE_TYPE]) > 0;
    uint32_t gpu = json_index(json_as_number(event->members[KEY_DEVICE]), UINT16_MAX);
    struct trace_mark mark = {
        .time = event->time,
        .order = trace->event_count,
        .kind = MARK_MEMORY,
        .id = is_gpu ? (gpu == NO_ID ? 0 : gpu) + 1 : 0,
        .bytes = json_as_number(event->members[KEY_BYTES]),
        .in_use = json_as_number(event->members[KEY_IN_USE]),
    };
    struct trace_track *track = track_of(trace, event);
    ARRAY_PUSH(track->marks, mark);
}

static void read_flow(struct trace *trace, const struct event *event, bool starts)
{
    struct trace_mark mark = {
        .time = event->time,
        .order = trace->event_count,
        .kind = starts ? MARK_FORWARD : MARK_BACKWARD,
        .id = number_id(&trace->flow_ids, event->members[KEY_FLOW]),
    };
    if (mark.id == NO_ID)
        return;
    if (mark.id == trace->forward_stacks.count)
        ARRAY_PUSH(trace->forward_stacks, NO_ID);
    struct trace_track *track = track_of(trace, event);
    ARRAY_PUSH(track->marks, mark);
}

static void read_metadata(struct trace *trace, const struct event *event)
{
    struct span value = span_trim(json_as_text(event->members[KEY_GIVEN_NAME]));
    if (span_is(event->name, "thread_name")) {
        track_of(trace, event)->name = builder_string(trace->out, value);
    } else if (span_is(event->name, "process_name")) {
        uint32_t process = process_of(trace, event);
        trace->process_names.items[process] =
            builder_string(trace->out, span_head(value, LONGEST_SHARED_NAME));
    }
}

/* A time stamp can use all of a double's digits, so it is made small before it is scaled. */
static double time_of(struct trace *trace, double stamp)
{
    if (isnan(trace->origin))
        trace->origin = stamp;
    return round((stamp - trace->origin) * 1000);
}

void trace_read_event(struct trace *trace)
{
    struct event event;
    json_pick(&trace->json, &event_filter, event.members);
    struct span phase = json_as_text(event.members[KEY_PHASE]);
    event.name = json_as_text(event.members[KEY_NAME]);
    trace->event_count++;
    if (span_is(phase, "M")) {
        read_metadata(trace, &event);
        return;
    }
    bool is_edge = span_is(phase, "B") || span_is(phase, "E");
    event.time = time_of(trace, json_as_number(event.members[KEY_TIME]));
    if (!isfinite(event.time)) {
        trace->unusable_count += is_edge || span_is(phase, "X");
        return;
    }
    trace->last_time = fmax(trace->last_time, event.time);
    if (span_is(phase, "X"))
        read_whole_span(trace, &event);
    else if (is_edge)
        read_edge(trace, &event, span_is(phase, "B"));
    else if (span_is(event.name, "[memory]"))
        read_memory(trace, &event);
    else if (span_is(json_as_text(event.members[KEY_CATEGORY]), "fwdbwd"))
        read_flow(trace, &event, span_is(phase, "s"));
}
