#include "analysis/classify.h"

#include <stdlib.h>

#include "analysis/classify/classification.h"
#include "analysis/classify/reasons.h"

const struct metric *time_metric(const struct profile *profile)
{
    metric_id time = profile_metric_with_role(profile, ROLE_TIME);
    return &profile->metrics.items[time == NO_ID ? profile->recording.default_metric : time];
}

static bool is_evaluator(const struct function *function)
{
    if (function->kind != FUNCTION_NATIVE)
        return false;
    struct span name = span_of(function->name);
    span_take_prefix(&name, "_");
    return span_starts_with(name, "PyEval_EvalFrame");
}

/* Sets the scheme, and notes which kinds of frame the recorder could see. */
static void survey(struct classification *classification)
{
    const struct profile *profile = classification->profile;
    enum recorder recorder = profile->recording.recorder;
    bool is_python =
        profile->recording.is_python || recorder == RECORDER_PY_SPY || recorder == RECORDER_PYTORCH;
    bool uses_gpu = false;
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        uses_gpu |= function->kind == FUNCTION_GPU_KERNEL || function->kind == FUNCTION_GPU_COPY;
        classification->has_builtins |= function->kind == FUNCTION_BUILTIN;
        classification->has_native_frames |= function->kind == FUNCTION_NATIVE;
        is_python = is_python || is_evaluator(function);
    }
    if (recorder == RECORDER_SAMPLING)
        classification->has_native_frames = false; /* whatever its odd frames were taken for */
    classification->splits_time = profile_metric_with_role(profile, ROLE_PYTHON_TIME) != NO_ID &&
                                  profile_metric_with_role(profile, ROLE_TIME) != NO_ID;
    if (profile->frames.count == 0 && profile->samples.count == 0)
        classification->scheme = SCHEME_NONE;
    else
        classification->scheme = uses_gpu ? SCHEME_GPU : is_python ? SCHEME_PYTHON : SCHEME_GENERIC;
}

static void study_python(struct classification *classification, struct sources *sources)
{
    const struct profile *profile = classification->profile;
    classification->clues = find_python_clues(classification, sources);
    classification->witnesses = find_witnesses(classification);
    if (classification->has_native_frames)
        classification->likely_caller = find_likely_caller(classification);
    if (classification->splits_time ||
        !(classification->has_native_frames || classification->has_builtins))
        classification->line_rules = read_line_rules(classification, sources);
    if (time_metric(profile)->function_totals.count || profile->edges.count)
        classification->imported = share_import_time(classification);
}

struct classification *classification_new(const struct profile *profile, const struct rules *rules,
                                          struct sources *sources, const bool *is_mine)
{
    struct classification *classification = xcalloc(1, sizeof *classification);
    *classification = (struct classification){
        .profile = profile, .rules = rules, .is_mine = is_mine, .likely_caller = NO_ID
    };
    survey(classification);
    if (classification->scheme == SCHEME_PYTHON)
        study_python(classification, sources);
    else
        classification->clues = find_other_clues(classification);
    if (profile->threads.count > 1)
        classification->parked = find_parked_threads(classification);
    return classification;
}

void classification_free(struct classification *classification)
{
    if (!classification)
        return;
    free(classification->clues);
    free(classification->witnesses);
    free(classification->line_rules);
    free(classification->imported);
    free(classification->parked);
    free(classification);
}

enum scheme classification_scheme(const struct classification *classification)
{
    return classification->scheme;
}

bool thread_is_parked(const struct classification *classification, thread_id thread)
{
    return classification->parked && thread != NO_ID && classification->parked[thread];
}

static struct placement place_function(const struct classification *classification,
                                       function_id function)
{
    if (classification->scheme == SCHEME_NONE)
        return placement_by(&reasons[REASON_NO_SCHEME], NO_ID);
    if (function != NO_ID)
        return placement_by(classification->clues[function].rule, function);
    return placement_by(
        &reasons[classification->scheme == SCHEME_GPU ? REASON_HOST : REASON_NO_CODE], NO_ID);
}

struct placement classify_sample(const struct classification *classification, uint32_t sample)
{
    const struct profile *profile = classification->profile;
    struct sample seen = profile->samples.items[sample];
    if (classification->scheme == SCHEME_PYTHON)
        return place_python_sample(classification, seen);
    function_id function = seen.stack == NO_ID ? NO_ID : stack_function(profile, seen.stack);
    if (classification->scheme == SCHEME_GENERIC && seen.state == STATE_OFF_CPU)
        return placement_by(&reasons[REASON_OFF_CPU], function);
    return place_function(classification, function);
}

size_t classify_frame(const struct classification *classification, frame_id frame, metric_id metric,
                      struct portion portions[MOST_PORTIONS])
{
    if (classification->scheme == SCHEME_PYTHON)
        return divide_python_frame(classification, frame, metric, portions);
    function_id function = classification->profile->frames.items[frame].function;
    portions[0] = (struct portion){ place_function(classification, function), 1 };
    return 1;
}
