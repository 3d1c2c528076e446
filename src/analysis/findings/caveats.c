/* What to keep in mind when reading one run's figures. */
#include <stdlib.h>

#include "analysis/findings.h"
#include "analysis/findings/doubts.h"
#include "analysis/findings/wording.h"
#include "analysis/limit.h"
#include "base/path.h"

enum { MOST_FILES_CHECKED = 5 };

enum condition {
    ALWAYS,
    WITHOUT_NATIVE_FRAMES,
    WITHOUT_GIL_STATE,
    WITHOUT_WAITS,
    WITH_GPU_PERCENT
};

static const struct {
    enum recorder recorder;
    enum condition condition;
    const char *text;
} recorder_caveats[] = {
    { RECORDER_CPROFILE, ALWAYS,
      "cProfile inflates code that makes many small calls, and counts operators on arrays as "
      "Python time." },
    { RECORDER_CPROFILE, ALWAYS,
      "Before Python 3.12, python -m cProfile sees one thread. It never shows waits for the GIL." },
    { RECORDER_PROFILE, ALWAYS,
      "The profile module inflates small calls greatly, and by default leaves waiting out." },
    { RECORDER_YAPPI, ALWAYS,
      "yappi adds the threads together, and leaves waiting out unless its clock is set to wall." },
    { RECORDER_PYINSTRUMENT, ALWAYS, "pyinstrument samples one thread, and counts no calls." },
    { RECORDER_SAMPLING, WITHOUT_GIL_STATE,
      "Python's sampler counts time in C on the line that called it, and without -a sees only the "
      "main thread." },
    { RECORDER_PY_SPY, WITHOUT_NATIVE_FRAMES,
      "Without --native, py-spy counts time in C on the Python line that called it." },
    { RECORDER_PY_SPY, WITHOUT_WAITS,
      "py-spy leaves waiting threads out unless it is given --idle, and next to none show here." },
    { RECORDER_AUSTIN, WITHOUT_NATIVE_FRAMES,
      "Austin counts what C code costs on the Python line that called it." },
    { RECORDER_PERF, ALWAYS,
      "perf samples only running threads, so sleep, I/O and waits for locks do not show." },
    { RECORDER_SCALENE, ALWAYS,
      "Scalene counts a library's cost on your line that called it. Its system time, shown as "
      "waiting, includes page faults and a busy machine." },
    { RECORDER_SCALENE, WITH_GPU_PERCENT,
      "A line's GPU percent is how busy the device was meanwhile (since Scalene 1.5.43): it is not "
      "a share, and does not add up." },
    { RECORDER_LINE_PROFILER, ALWAYS,
      "line_profiler inflates short lines, and a line's time includes all that it calls." },
    { RECORDER_PYTORCH, ALWAYS,
      "PyTorch's profiler slows small operators, and its times add up over threads and streams." },
};

bool has_native_frames(const struct profile *profile)
{
    for (size_t i = 0; i < profile->functions.count; i++) {
        enum function_kind kind = profile->functions.items[i].kind;
        if (kind != FUNCTION_PYTHON && kind != FUNCTION_OTHER && kind != FUNCTION_MARKER)
            return true;
    }
    return false;
}

static bool shows_waits(const struct analysis *analysis)
{
    const struct breakdown *breakdown = &analysis->breakdown;
    double waiting = breakdown->buckets[BUCKET_IO_WAIT] + breakdown->buckets[BUCKET_GIL_WAIT];
    return analysis->profile->recording.waits == WAITS_INCLUDED ||
           reaches(percent_of(waiting, breakdown->listed), 5);
}

static bool holds(const struct analysis *analysis, enum condition condition)
{
    switch (condition) {
    case WITHOUT_NATIVE_FRAMES:
        return !has_native_frames(analysis->profile);
    case WITHOUT_GIL_STATE:
        return !has_measured_gil(analysis->profile);
    case WITHOUT_WAITS:
        return !shows_waits(analysis);
    case WITH_GPU_PERCENT:
        return analysis->by_role[ROLE_GPU_PERCENT] &&
               analysis->by_role[ROLE_GPU_PERCENT]->listed > 0;
    default:
        return true;
    }
}

static void note_parked_threads(string_list *caveats, const struct analysis *analysis)
{
    size_t parked = 0, chosen = 0;
    for (thread_id id = 0; id < analysis->profile->threads.count; id++) {
        if (scope_has_thread(&analysis->scope, id)) {
            chosen++;
            parked += thread_is_parked(analysis->run->classification, id);
        }
    }
    if (parked > 0 && parked < chosen)
        string_list_add(caveats,
                        "%zu of %zu threads only waited. Parked threads count in the shares, and "
                        "are left out of the verdict and the advice.",
                        parked, chosen);
}

static void note_cost_on_no_line(string_list *caveats, const struct analysis *analysis)
{
    const struct tally *time = analysis->by_role[ROLE_TIME];
    if (!time || !time->has_lines || analysis->scope.bucket != NO_BUCKET)
        return;
    double share = percent_of(time->on_no_line + time->whole - time->listed, time->whole);
    bool has_callers_with_lines =
        time->from_stacks && !analysis->scope.mine && has_native_frames(analysis->profile);
    if (reaches(share, 1))
        string_list_add(caveats, "%s of the time is on no line.%s", percent_words(share).text,
                        has_callers_with_lines
                            ? " \"Only my code\" (--mine) charges native code to your calling line."
                            : "");
}

/* Reading a file takes time, so only those with a large share are checked. */
static void note_changed_sources(string_list *caveats, const struct analysis *analysis)
{
    const struct tally *tally = analysis->tally;
    size_t checked = 0;
    for (file_id file = 0; file < analysis->profile->files.count; file++) {
        if (!reaches(percent_of(tally->files[file].self, tally->whole), 5) ||
            analysis->profile->files.items[file].source.count)
            continue;
        const struct source *source = sources_text(analysis->run->sources, file);
        if (source->origin != SOURCE_MISSING && source->warning)
            string_list_add(caveats, "%s", source->warning);
        if (++checked == MOST_FILES_CHECKED)
            break;
    }
}

/* Without native frames, only a line's text tells a call of zlib or sleep from Python. */
static void note_missing_source(string_list *caveats, const struct analysis *analysis)
{
    const struct tally *time = analysis->by_role[ROLE_TIME];
    const struct profile *profile = analysis->profile;
    if (!time || !time->has_lines || analysis->breakdown.scheme != SCHEME_PYTHON ||
        has_native_frames(profile) || has_measured_gil(profile))
        return;
    file_id hottest = 0;
    for (file_id file = 0; file < profile->files.count; file++)
        hottest = time->files[file].self > time->files[hottest].self ? file : hottest;
    const char *path = profile_path(profile, hottest);
    if (path[0] != '<' && sources_text(analysis->run->sources, hottest)->origin == SOURCE_MISSING)
        string_list_add(
            caveats,
            "Without the source of %s, its calls to native code and its waits count as Python. "
            "The verdict may change with --source-dir.",
            path_base_name(path));
}

string_list list_caveats(const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    string_list caveats = { 0 };
    for (size_t i = 0; i < profile->caveats.count; i++)
        string_list_add(&caveats, "%s", profile->caveats.items[i]);
    note_changed_sources(&caveats, analysis);
    note_missing_source(&caveats, analysis);
    note_parked_threads(&caveats, analysis);
    note_cost_on_no_line(&caveats, analysis);
    for (size_t i = 0; i < COUNT(recorder_caveats); i++)
        if (recorder_caveats[i].recorder == profile->recording.recorder &&
            holds(analysis, recorder_caveats[i].condition))
            string_list_add(&caveats, "%s", recorder_caveats[i].text);
    return caveats;
}
