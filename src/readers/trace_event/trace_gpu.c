/* GPU time, charged to the stack that launched the work, and how busy the devices were. */
#include <math.h>
#include <stdlib.h>

#include "readers/trace_event/trace.h"

enum { DEEPEST_BACKWARD_OPERATOR = 32 };

struct work {
    uint32_t device;
    double start, end;
};

typedef ARRAY(struct work) work_list;

/* A backward operator runs on a thread without Python frames. It is put under those of its
 * forward operator, since that is the code which asked for the work. */
static stack_id launching_stack(const struct trace *trace, const struct trace_launch *launch)
{
    stack_id stack = launch->sample.stack;
    stack_id forward = launch->flow == NO_ID ? NO_ID : trace->forward_stacks.items[launch->flow];
    if (forward == NO_ID || launch->backward_depth > DEEPEST_BACKWARD_OPERATOR)
        return stack;
    const struct profile *profile = builder_profile(trace->out);
    frame_id frames[DEEPEST_BACKWARD_OPERATOR];
    size_t count = 0;
    for (; count < launch->backward_depth; stack = profile->stacks.items[stack].parent)
        frames[count++] = profile->stacks.items[stack].frame;
    while (count)
        forward = builder_stack(trace->out, forward, frames[--count]);
    return forward;
}

/* False when the trace does not hold the launch. The work then stays on its own stream. */
static bool add_gpu_time(const struct trace *trace, const struct trace_span *span, thread_id stream)
{
    struct sample sample = { .stack = NO_ID, .thread = stream };
    const struct trace_launch *launch =
        span->launch == NO_ID ? NULL : &trace->launches.items[span->launch];
    bool is_launched = launch && launch->sample.stack != NO_ID;
    if (is_launched)
        sample = (struct sample){ launching_stack(trace, launch), launch->sample.thread };
    sample.stack = builder_stack(trace->out, sample.stack, trace->labels.items[span->label].frame);
    builder_add_sample(trace->out, sample, builder_metric(trace->out, ROLE_GPU_TIME),
                       (span->end - span->start) * NANOSECOND);
    return is_launched;
}

static int by_device_then_start(const void *left, const void *right)
{
    const struct work *a = left, *b = right;
    return a->device != b->device ? ORDER(a->device, b->device) : ORDER(a->start, b->start);
}

/* Streams overlap, so this is the time in which any of a device's had work. */
static double mean_busy_seconds(work_list *works)
{
    ARRAY_SORT(*works, by_device_then_start);
    double busy = 0, devices = 0, busy_until = 0;
    for (size_t i = 0; i < works->count; i++) {
        const struct work *work = &works->items[i];
        if (i == 0 || work->device != work[-1].device) {
            devices++;
            busy_until = work->start;
        }
        busy += fmax(work->end - fmax(work->start, busy_until), 0);
        busy_until = fmax(busy_until, work->end);
    }
    return busy / devices * NANOSECOND;
}

void trace_add_gpu_work(struct trace *trace)
{
    work_list works = { 0 };
    size_t unlaunched = 0;
    for (size_t i = 0; i < trace->tracks.count; i++) {
        const struct trace_track *track = &trace->tracks.items[i];
        for (size_t j = 0; j < track->spans.count; j++) {
            const struct trace_span *span = &track->spans.items[j];
            if (!is_gpu_work(&trace->labels.items[span->label]))
                continue;
            unlaunched += !add_gpu_time(trace, span, track->thread);
            ARRAY_PUSH(works, (struct work){ track->process, span->start, span->end });
        }
    }
    struct recording *recording = builder_recording(trace->out);
    if (works.count) {
        recording->gpu_busy = mean_busy_seconds(&works);
        recording->gpu_window = recording->elapsed;
    }
    if (unlaunched)
        builder_add_caveat(trace->out,
                           "The trace lacks the launch of %zu of its %zu kernels and copies, so "
                           "their GPU time is tied to no operator.",
                           unlaunched, works.count);
    free(works.items);
}
