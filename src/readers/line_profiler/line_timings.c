#include "readers/line_profiler/line_timings.h"

void add_line_timing(struct builder *out, struct line_timing timing)
{
    metric_id time = builder_metric(out, ROLE_TIME);
    frame_id frame = builder_frame_in(out, timing.function, timing.file, timing.line);
    builder_add_self(out, frame, time, timing.seconds);
    builder_add_self(out, frame, builder_metric(out, ROLE_HITS), timing.hits);
}

bool finish_line_timings(struct builder *out, struct error *err)
{
    if (builder_profile(out)->frames.count == 0)
        return fail(err, 0,
                    "nothing was recorded: no profiled line ran; put @profile on a function that "
                    "is called");
    struct recording *recording = builder_recording(out);
    recording->recorder = RECORDER_LINE_PROFILER;
    recording->waits = WAITS_INCLUDED;
    recording->is_python = true;
    return true;
}
