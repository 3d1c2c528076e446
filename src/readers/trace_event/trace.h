/* What the parts of the trace reader share. Events come in any order, so they are gathered by
 * track, and then played in order of time. Times are whole nanoseconds from the first event's. */
#ifndef HOTLINE_READERS_TRACE_EVENT_TRACE_H
#define HOTLINE_READERS_TRACE_EVENT_TRACE_H

#include "input/json.h"
#include "model/builder.h"

#define NANOSECOND 1e-9

/* What the spans with one name, category and place have in common. */
struct trace_label {
    const char *name; /* as written */
    frame_id frame;   /* NO_ID for spans that are left out */
    function_id function;
    enum function_kind kind;
    bool counts_calls;
    figures durations; /* seconds */
};

struct trace_span {
    double start, end;
    uint32_t label;  /* NO_ID for an "E" that is still to be paired */
    uint32_t order;  /* in the file */
    uint32_t launch; /* which ties a call on the host to work on the GPU; or NO_ID */
};

typedef ARRAY(struct trace_span) trace_spans;

/* Something that happens inside whichever spans are open. */
struct trace_mark {
    double time;
    uint32_t order; /* in the file */
    enum { MARK_MEMORY, MARK_FORWARD, MARK_BACKWARD } kind;
    uint32_t id;          /* of the memory's device, or of the flow from forward to backward */
    double bytes, in_use; /* of memory */
};

/* A thread, or a stream of a GPU. */
struct trace_track {
    const char *key, *name;
    uint32_t process;
    thread_id thread;  /* once it has been played */
    trace_spans spans; /* "X" events, and then all */
    trace_spans edges; /* "B" and "E" events */
    ARRAY(struct trace_mark) marks;
};

struct trace_launch {
    struct sample sample;    /* of the call on the host; the stack is NO_ID until one is seen */
    uint32_t flow;           /* that leads back to the forward operator, or NO_ID */
    uint32_t backward_depth; /* how many of the stack's frames are the backward operator's */
};

struct trace {
    struct json json;
    struct builder *out;
    double origin; /* microseconds */
    double last_time;
    uint32_t event_count, unusable_count;
    enum recorder recorder;

    /* Each pool or map numbers the array after it. */
    struct string_pool label_keys;
    ARRAY(struct trace_label) labels;
    struct string_pool track_keys;
    ARRAY(struct trace_track) tracks;
    struct string_pool process_keys;
    ARRAY(const char *) process_names;
    struct id_map correlations;
    ARRAY(struct trace_launch) launches;
    struct id_map flow_ids;
    id_list forward_stacks; /* the Python frames around each flow's forward operator */

    struct buffer key; /* room to make those keys in */
};

/* The members of an event that name a span. */
struct trace_naming {
    struct span name, category, file;
    uint32_t line;
};

uint32_t trace_label(struct trace *trace, struct trace_naming naming);

/* Gives the labels' durations as operations and call counts. */
void trace_add_operations(struct trace *trace);

/* Takes the next value as an event. */
void trace_read_event(struct trace *trace);

/* Turns the tracks into samples, durations and memory figures. */
void trace_play(struct trace *trace);

/* Ties work on a GPU to the stacks that launched it, once those are known. */
void trace_add_gpu_work(struct trace *trace);

static inline bool is_gpu_work(const struct trace_label *label)
{
    return label->kind == FUNCTION_GPU_KERNEL || label->kind == FUNCTION_GPU_COPY;
}

#endif
