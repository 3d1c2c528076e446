/* Chrome's trace events, as an object or as a bare array that may be unclosed. */
#include <math.h>
#include <stdlib.h>

#include "input/json_find.h"
#include "readers/reader.h"
#include "readers/trace_event/trace.h"

#define PY_SPY_INTERVAL 0.01

static const struct json_kind trace_kind = {
    .name = "trace",
    .signs = { { "\"traceEvents\":[" } },
};

/* Either that, or one event. */
static const struct json_kind trace_or_event_kind = {
    .name = "trace",
    .signs = { { "\"traceEvents\":[" },
               { "\"ph\":\"", "\"ts\":" },
               { "\"ph\":\"", "\"pid\":" },
               { "\"ph\":\"M\"", "\"args\":{" } },
};

static const struct json_kind execution_graph_kind = {
    .signs = { { "\"schema\":\"", "\"nodes\":[" } },
};

static size_t find_bare_array(struct span head)
{
    size_t first = json_find(head, &trace_or_event_kind);
    if (first == NOT_FOUND || json_find(head, &trace_kind) <= first)
        return NOT_FOUND;
    return json_array_around(head, first);
}

static void read_object(struct trace *trace)
{
    struct json *json = &trace->json;
    json_enter_document(json, &trace_kind);
    for (struct span key; json_next_key(json, &key);) {
        if (!span_is(key, "traceEvents"))
            json_skip(json);
        else
            for (JSON_ITEMS(json))
                trace_read_event(trace);
    }
}

static void read_events(struct trace *trace)
{
    enum { FIRST_LOOK = 64 * 1024 };
    struct json *json = &trace->json;
    struct span head = input_peek(json->in, FIRST_LOOK);
    size_t array = find_bare_array(head);
    if (array != NOT_FOUND) {
        input_consume(json->in, array);
        json_enter_array(json);
        while (json_next_object_in_open_array(json))
            trace_read_event(trace);
    } else if (json_find(head, &trace_kind) == NOT_FOUND &&
               json_find(head, &execution_graph_kind) != NOT_FOUND) {
        json_refuse(json,
                    "this is a PyTorch execution trace, which holds no timings; save a profile "
                    "with export_chrome_trace()");
    } else {
        read_object(trace);
    }
    json_leave_document(json, &trace_or_event_kind);
}

static void describe_run(struct trace *trace)
{
    struct recording *recording = builder_recording(trace->out);
    recording->recorder = trace->recorder;
    recording->waits = WAITS_INCLUDED;
    if (trace->recorder == RECORDER_PY_SPY)
        builder_set_sample_weight(trace->out, builder_metric(trace->out, ROLE_TIME),
                                  PY_SPY_INTERVAL);
    if (trace->unusable_count)
        builder_add_caveat(trace->out, "Spans left out for want of a usable time or duration: %u.",
                           trace->unusable_count);
    if (builder_profile(trace->out)->threads.count == 0)
        json_refuse(&trace->json, "nothing was recorded: the trace holds no spans");
}

static void free_trace(struct trace *trace)
{
    for (size_t i = 0; i < trace->tracks.count; i++) {
        free(trace->tracks.items[i].spans.items);
        free(trace->tracks.items[i].edges.items);
        free(trace->tracks.items[i].marks.items);
    }
    for (size_t i = 0; i < trace->labels.count; i++)
        free(trace->labels.items[i].durations.items);
    string_pool_free(&trace->label_keys);
    free(trace->labels.items);
    string_pool_free(&trace->track_keys);
    free(trace->tracks.items);
    string_pool_free(&trace->process_keys);
    free(trace->process_names.items);
    id_map_free(&trace->correlations);
    free(trace->launches.items);
    id_map_free(&trace->flow_ids);
    free(trace->forward_stacks.items);
    buffer_free(&trace->key);
}

static bool read_trace(struct input *in, struct builder *out, struct error *err)
{
    struct trace trace = {
        .json = json_open(in, err), .out = out, .origin = NAN, .last_time = NAN
    };
    read_events(&trace);
    if (!trace.json.failed) {
        trace_play(&trace);
        trace_add_operations(&trace);
        trace_add_gpu_work(&trace);
        describe_run(&trace);
    }
    free_trace(&trace);
    return json_close(&trace.json);
}

static enum match probe_trace(struct span head)
{
    bool is_sure = find_bare_array(head) != NOT_FOUND ||
                   json_find(head, &trace_kind) != NOT_FOUND ||
                   json_find(head, &execution_graph_kind) != NOT_FOUND;
    return is_sure ? MATCH_SURE : MATCH_NO;
}

const struct reader trace_event_reader = {
    .name = "trace-event",
    .summary = "Chrome's trace events (PyTorch, py-spy)",
    .probe = probe_trace,
    .read = read_trace,
};
