#include "readers/pstats/pstats_entry.h"

#include <math.h>

struct pstats_sink pstats_sink_new(struct builder *out)
{
    return (struct pstats_sink){ .out = out, .time = builder_metric(out, ROLE_TIME) };
}

/* Each producer has its own file for built-ins; yappi's is the name of their module. */
static enum recorder recorder_of_builtin(struct span file)
{
    if (span_is(file, "~"))
        return RECORDER_CPROFILE;
    if (span_is(file, "<built-in>"))
        return RECORDER_PYINSTRUMENT;
    return file.length == 0 || span_is(file, "profile") ? RECORDER_PROFILE : RECORDER_YAPPI;
}

static bool is_builtin(struct pstats_key key)
{
    return key.line == 0 && !span_ends_with(key.file, ".py") && !span_is(key.name, "<module>");
}

static void note_recorder(struct pstats_sink *sink, enum recorder recorder)
{
    struct recording *recording = builder_recording(sink->out);
    if (recording->recorder == RECORDER_UNKNOWN || recorder == RECORDER_CPROFILE)
        recording->recorder = recorder;
}

static function_id builtin_function(struct pstats_sink *sink, struct pstats_key key)
{
    enum recorder recorder = recorder_of_builtin(key.file);
    bool is_made_up = sink->is_sampled || span_is(key.file, "profile");
    struct function_key function = {
        .name = key.name,
        .module = recorder == RECORDER_YAPPI ? key.file : SPAN(""),
        .file = NO_ID,
        .kind = is_made_up ? FUNCTION_MARKER : FUNCTION_BUILTIN,
    };
    note_recorder(sink, recorder);
    return builder_function(sink->out, function);
}

struct place pstats_place(struct pstats_sink *sink, struct pstats_key key)
{
    if (is_builtin(key) && (!sink->is_sampled || span_is(key.file, "~")))
        return (struct place){ NO_ID, 0, builtin_function(sink, key) };
    struct function_key function = {
        .name = key.name,
        .file = builder_file(sink->out, key.file),
        .first_line = sink->is_sampled ? 0 : key.line,
        .kind = FUNCTION_PYTHON,
    };
    return (struct place){ function.file, sink->is_sampled ? key.line : 0,
                           builder_function(sink->out, function) };
}

double pstats_recursive_calls(struct pstats_figures entry)
{
    return fabs(entry.calls - entry.primitive_calls);
}

double pstats_all_calls(struct pstats_figures entry)
{
    double calls = entry.calls > entry.primitive_calls ? entry.calls : entry.primitive_calls;
    return calls < 0 ? NAN : calls;
}

void pstats_add_entry(struct pstats_sink *sink, struct place place, struct pstats_figures entry)
{
    sink->entries++;
    sink->negative_times += entry.self < 0;
    frame_id frame = builder_frame_in(sink->out, place.function, place.file, place.line);
    builder_add_self(sink->out, frame, sink->time, fmax(entry.self, 0));
    if (sink->is_sampled) {
        if (entry.self > 0 && entry.primitive_calls > 0)
            builder_set_sample_weight(sink->out, sink->time, entry.self / entry.primitive_calls);
        builder_recording(sink->out)->recorder = RECORDER_SAMPLING;
        return;
    }
    builder_add_total(sink->out, place.function, sink->time, fmax(entry.total, 0));
    builder_add_recursions(sink->out, place.function, pstats_recursive_calls(entry));
    double calls = pstats_all_calls(entry);
    if (isnan(calls))
        note_recorder(sink, RECORDER_PYINSTRUMENT);
    else
        builder_add_calls(sink->out, place.function, calls);
}

/* yappi and the sampler use either clock, and do not say which. */
static enum waits waits_of(enum recorder recorder)
{
    if (recorder == RECORDER_YAPPI || recorder == RECORDER_SAMPLING)
        return WAITS_UNKNOWN;
    return recorder == RECORDER_PROFILE ? WAITS_LEFT_OUT : WAITS_INCLUDED;
}

bool pstats_finish(struct pstats_sink *sink, struct error *err)
{
    if (sink->entries == 0)
        return fail(err, 0, "nothing was recorded: the profile lists no function");
    struct recording *recording = builder_recording(sink->out);
    if (sink->is_sampled)
        recording->recorder = RECORDER_SAMPLING;
    else if (recording->recorder == RECORDER_UNKNOWN)
        recording->recorder = RECORDER_CPROFILE;
    recording->waits = waits_of(recording->recorder);
    recording->is_python = true;
    if (sink->negative_times)
        builder_add_caveat(sink->out,
                           "Negative times count as 0 (%zu of the entries); the profiler's bias "
                           "is probably set too high.",
                           sink->negative_times);
    return true;
}
