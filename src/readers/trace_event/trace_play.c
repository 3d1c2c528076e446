/* Plays each track in order of time. An instant belongs to the latest span that is still open. */
#include <math.h>
#include <stdlib.h>

#include "readers/trace_event/trace.h"

/* A span that ends under others gives each of those a new stack. Past this much of that work, it
 * stays in their stack instead, which keeps the time and the memory linear. */
enum { RESTACKS_ALLOWED = 1000000, RESTACKS_FOR_EACH_EVENT = 4 };

struct open_span {
    const struct trace_span *span;
    double first_end; /* of this span and those under it */
    double self;
    stack_id stack;
    stack_id python_stack;         /* without whatever Python's innermost function called */
    uint32_t flow, backward_depth; /* inside a backward operator */
};

struct player {
    struct trace *trace;
    metric_id time;
    thread_id thread;
    double start, now;
    ARRAY(struct open_span) open; /* the first stands for "outside any span" */
    uint64_t restacks, restack_limit;
    uint32_t memory_device;
};

static int by_start(const void *left, const void *right)
{
    const struct trace_span *a = left, *b = right;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    return a->end != b->end ? ORDER(b->end, a->end) : ORDER(a->order, b->order);
}

static int by_time(const void *left, const void *right)
{
    const struct trace_mark *a = left, *b = right;
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->order, b->order);
}

/* Many writers' events are in order already. */
static void sort_spans(trace_spans *spans)
{
    for (size_t i = 1; i < spans->count; i++) {
        if (by_start(&spans->items[i - 1], &spans->items[i]) > 0) {
            ARRAY_SORT(*spans, by_start);
            return;
        }
    }
}

static void pair_edges(const struct trace *trace, struct trace_track *track)
{
    id_list open = { 0 };
    sort_spans(&track->edges);
    for (uint32_t i = 0; i < track->edges.count; i++) {
        struct trace_span *edge = &track->edges.items[i];
        edge->end = trace->last_time;
        if (edge->label != NO_ID)
            ARRAY_PUSH(open, i);
        else if (open.count)
            track->edges.items[open.items[--open.count]].end = edge->start;
    }
    for (size_t i = 0; i < track->edges.count; i++) {
        struct trace_span edge = track->edges.items[i];
        if (edge.label != NO_ID && trace->labels.items[edge.label].frame != NO_ID)
            ARRAY_PUSH(track->spans, edge);
    }
    free(open.items);
    free(track->edges.items);
    track->edges = (trace_spans){ 0 };
}

static void open_span(struct player *player, const struct trace_span *span)
{
    const struct trace_label *label = &player->trace->labels.items[span->label];
    struct open_span top = ARRAY_LAST(player->open);
    top.span = span;
    top.self = 0;
    top.first_end =
        player->restacks > player->restack_limit ? span->end : fmin(top.first_end, span->end);
    top.stack = builder_stack(player->trace->out, top.stack, label->frame);
    if (label->kind == FUNCTION_PYTHON)
        top.python_stack = top.stack;
    top.backward_depth++;
    ARRAY_PUSH(player->open, top);
}

static void close_ended_spans(struct player *player)
{
    size_t count = player->open.count;
    while (ARRAY_LAST(player->open).first_end <= player->now)
        player->open.count--;
    for (size_t i = player->open.count; i < count; i++) {
        struct open_span closed = player->open.items[i];
        struct sample sample = { .stack = closed.stack, .thread = player->thread };
        builder_add_sample(player->trace->out, sample, player->time, closed.self * NANOSECOND);
        if (closed.span->end > player->now) {
            player->restacks++;
            open_span(player, closed.span);
        }
    }
}

static struct sample current_sample(const struct player *player)
{
    return (struct sample){ .stack = ARRAY_LAST(player->open).stack, .thread = player->thread };
}

static void spend_until(struct player *player, double time)
{
    ARRAY_LAST(player->open).self += fmax(time - player->now, 0);
    player->now = fmax(player->now, time);
}

static void advance(struct player *player, double time)
{
    while (player->open.count > 1 && ARRAY_LAST(player->open).first_end <= time) {
        spend_until(player, ARRAY_LAST(player->open).first_end);
        close_ended_spans(player);
    }
    spend_until(player, time);
}

static void play_span(struct player *player, const struct trace_span *span)
{
    struct trace *trace = player->trace;
    struct trace_label *label = &trace->labels.items[span->label];
    advance(player, span->start);
    open_span(player, span);
    ARRAY_PUSH(label->durations, (span->end - span->start) * NANOSECOND);
    if (is_gpu_work(label)) {
        builder_mark_gpu_stream(trace->out, player->thread);
    } else if (span->launch != NO_ID && trace->launches.items[span->launch].sample.stack == NO_ID) {
        struct open_span top = ARRAY_LAST(player->open);
        trace->launches.items[span->launch] =
            (struct trace_launch){ current_sample(player), top.flow, top.backward_depth };
    }
}

static void play_memory(struct player *player, const struct trace_mark *mark)
{
    struct builder *out = player->trace->out;
    metric_id allocated = builder_metric(out, ROLE_ALLOCATED);
    metric_id allocations = builder_metric(out, ROLE_ALLOCATIONS);
    if (mark->bytes > 0) {
        builder_add_sample(out, current_sample(player), allocated, mark->bytes);
        builder_add_sample(out, current_sample(player), allocations, 1);
    }
    double seconds = fmax(mark->time - player->start, 0) * NANOSECOND;
    builder_add_memory_point(out, (struct memory_point){ NO_ID, seconds, mark->in_use });

    struct recording *recording = builder_recording(out);
    if (mark->in_use > 0 && !(mark->in_use <= recording->peak_memory)) {
        const struct profile *profile = builder_profile(out);
        stack_id python = ARRAY_LAST(player->open).python_stack;
        recording->peak_memory = mark->in_use;
        recording->peak_memory_line =
            python == NO_ID ? NO_ID
                            : profile->frames.items[profile->stacks.items[python].frame].line;
    }
}

static void play_mark(struct player *player, const struct trace_mark *mark)
{
    advance(player, mark->time);
    struct open_span *top = &ARRAY_LAST(player->open);
    if (mark->kind == MARK_FORWARD) {
        player->trace->forward_stacks.items[mark->id] = top->python_stack;
    } else if (mark->kind == MARK_BACKWARD && top->span) {
        top->flow = mark->id;
        top->backward_depth = 1;
    } else if (mark->kind == MARK_MEMORY && mark->id == player->memory_device) {
        play_memory(player, mark);
    }
}

static void play_track(struct player *player, struct trace_track *track)
{
    struct trace *trace = player->trace;
    if (track->spans.count)
        track->thread = builder_thread(trace->out, span_of(track->key), span_of(track->name),
                                       span_of(trace->process_names.items[track->process]));
    player->thread = track->thread;
    player->now = -INFINITY;
    size_t next = 0;
    for (size_t i = 0; i < track->marks.count; i++) {
        const struct trace_mark *mark = &track->marks.items[i];
        for (; next < track->spans.count && track->spans.items[next].start <= mark->time; next++)
            play_span(player, &track->spans.items[next]);
        play_mark(player, mark);
    }
    for (; next < track->spans.count; next++)
        play_span(player, &track->spans.items[next]);
    advance(player, trace->last_time);
}

/* The host's memory and a GPU's do not add up, so only the device that held most is shown. */
static uint32_t choose_memory_device(const struct trace *trace)
{
    const struct trace_mark *peak = NULL;
    for (size_t i = 0; i < trace->tracks.count; i++) {
        const struct trace_track *track = &trace->tracks.items[i];
        for (size_t j = 0; j < track->marks.count; j++) {
            const struct trace_mark *mark = &track->marks.items[j];
            if (mark->kind == MARK_MEMORY && (!peak || mark->in_use > peak->in_use))
                peak = mark;
        }
    }
    if (peak && peak->id)
        builder_add_caveat(trace->out, "Memory figures are for tensors on GPU %u.", peak->id - 1);
    else if (peak)
        builder_add_caveat(trace->out, "Memory figures are for tensors on the host.");
    return peak ? peak->id : NO_ID;
}

void trace_play(struct trace *trace)
{
    struct player player = {
        .trace = trace,
        .time = builder_metric(trace->out, ROLE_TIME),
        .start = INFINITY,
        .restack_limit = RESTACKS_ALLOWED + (uint64_t)trace->event_count * RESTACKS_FOR_EACH_EVENT,
        .memory_device = choose_memory_device(trace),
    };
    double end = -INFINITY;
    for (size_t i = 0; i < trace->tracks.count; i++) {
        struct trace_track *track = &trace->tracks.items[i];
        pair_edges(trace, track);
        sort_spans(&track->spans);
        ARRAY_SORT(track->marks, by_time);
        for (size_t j = 0; j < track->spans.count; j++) {
            player.start = fmin(player.start, track->spans.items[j].start);
            end = fmax(end, track->spans.items[j].end);
        }
    }
    builder_recording(trace->out)->elapsed = (end - player.start) * NANOSECOND;
    struct open_span outside = {
        .first_end = INFINITY, .stack = NO_ID, .python_stack = NO_ID, .flow = NO_ID
    };
    ARRAY_PUSH(player.open, outside);
    for (size_t i = 0; i < trace->tracks.count; i++)
        play_track(&player, &trace->tracks.items[i]);
    if (player.restacks > player.restack_limit)
        builder_add_caveat(trace->out, "Very many spans overlap without nesting. Self times are "
                                       "exact, but totals with callees may be too high.");
    free(player.open.items);
}
