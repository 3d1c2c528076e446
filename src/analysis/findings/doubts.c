#include "analysis/findings/doubts.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/findings/children.h"
#include "analysis/findings/wording.h"
#include "analysis/limit.h"
#include "base/path.h"

#define FULL_RECORDING "py-spy record --native --idle --threads -f raw -o full.folded"

static bool is_safe_in_shell(const char *word)
{
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    return word[0] != '-' && strlen(word) <= 60 && word[strspn(word, safe)] == '\0';
}

/* The user's outermost module: the first on a stack, or else the one with the largest total. */
static function_id find_main_module(const struct digest *digest)
{
    const struct profile *profile = digest->profile;
    const bool *is_mine = digest->analysis->run->is_mine;
    for (stack_id stack = 0; stack < profile->stacks.count; stack++) {
        function_id id = stack_function(profile, stack);
        if (id != NO_ID && is_mine[id] &&
            strcmp(profile_function_name(profile, id), "<module>") == 0)
            return id;
    }
    function_id found = NO_ID;
    const figures *totals = &digest->metric->function_totals;
    for (function_id id = 0; id < totals->count; id++)
        if (is_mine[id] && totals->items[id] > figure_at(totals, found, 0) &&
            strcmp(profile_function_name(profile, id), "<module>") == 0)
            found = id;
    return found;
}

static const char *script_name(const struct digest *digest)
{
    file_id file = place_of_function(digest->profile, find_main_module(digest)).file;
    const char *name = file == NO_ID ? "" : path_base_name(profile_path(digest->profile, file));
    bool is_script = span_ends_with(span_of(name), ".py") && name[0] != '_';
    return is_script && is_safe_in_shell(name) ? name : "PROGRAM.py";
}

static char *record_fully(const struct digest *digest, const char *purpose, const char *options)
{
    return xasprintf("%s: " FULL_RECORDING "%s -- python %s", purpose, options,
                     script_name(digest));
}

static bool doubt_few_samples(const struct digest *digest, struct doubt *doubt)
{
    double weight = digest->metric->sample_weight;
    if (!(weight > 0))
        weight = digest->metric->unit == UNIT_SAMPLES ? 1 : NAN;
    double samples = digest->working / weight;
    if (!exceeds(100, samples))
        return false;
    doubt->buckets = EVERY_BUCKET;
    doubt->ceiling = reaches(samples, 30) ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW;
    samples = fmax(1, round(samples));
    /* Two standard errors of a share near 50%. */
    doubt->cause = xasprintf("With only %s, a share can be %.0f points out.",
                             format_in_words(samples, UNIT_SAMPLES).text, 100 / sqrt(samples));
    doubt->remedy = record_fully(digest, "Give it more work, or sample faster", " --rate 250");
    return true;
}

static bool doubt_unseen_children(const struct digest *digest, struct doubt *doubt)
{
    double waiting = digest_share(digest, (struct part){ ONLY(BUCKET_IO_WAIT) });
    if (!reaches(waiting, 50) || !reaches(share_waiting_for_children(digest), 50))
        return false;
    doubt->buckets = ONLY(BUCKET_IO_WAIT);
    doubt->ceiling = CONFIDENCE_LOW;
    doubt->cause = xstrdup("It mostly waits for child processes, which may be busy with anything.");
    doubt->remedy = record_fully(digest, "If they run Python, record them too", " --subprocesses");
    return true;
}

static bool doubt_unseen_workers(const struct digest *digest, struct doubt *doubt)
{
    double joining = digest_share(digest, (struct part){ ONLY(BUCKET_IO_WAIT), "lock" });
    if (digest->profile->threads.count > 1 || !reaches(joining, 50))
        return false;
    doubt->buckets = ONLY(BUCKET_IO_WAIT);
    doubt->ceiling = CONFIDENCE_LOW;
    doubt->cause = xasprintf("%s of the time is spent waiting for other threads or processes, "
                             "whose work this profile does not tell apart.",
                             percent_words(joining).text);
    doubt->remedy = record_fully(digest, "Record them too", " --subprocesses");
    return true;
}

/* No line runs a millisecond of its own bytecode each time, so such a line calls something. */
static bool doubt_unseen_callees(const struct digest *digest, struct doubt *doubt)
{
    if (digest->profile->recording.recorder != RECORDER_LINE_PROFILER)
        return false;
    double in_calls = 0;
    for (size_t i = 0; i < digest->charges.count; i++) {
        const struct charge *charge = &digest->charges.items[i];
        if (charge->placement.bucket == BUCKET_PYTHON_CPU && charge->line != NO_ID &&
            reaches(charge->amount * 1000, line_figure(digest->analysis, charge->line, ROLE_HITS)))
            in_calls += percent_of(charge->amount, digest->working);
    }
    if (!reaches(in_calls, 30))
        return false;
    doubt->buckets = EVERY_BUCKET;
    doubt->ceiling = CONFIDENCE_LOW;
    doubt->cause = xasprintf("%s is on lines whose time is really in what they call.",
                             percent_words(in_calls).text);
    doubt->remedy = record_fully(digest, "To see inside the calls", "");
    return true;
}

static bool doubt_busy_gpu(const struct digest *digest, struct doubt *doubt)
{
    metric_id gpu = profile_metric_with_role(digest->profile, ROLE_GPU_PERCENT);
    double busy = 0;
    for (frame_id id = 0; gpu != NO_ID && id < digest->metric->frames.count; id++)
        busy += figure_at(&digest->profile->metrics.items[gpu].frames, id, 0) *
                digest->metric->frames.items[id] / digest->working;
    if (!reaches(busy, 30))
        return false;
    doubt->buckets = HELD | RELEASED;
    doubt->ceiling = CONFIDENCE_LOW;
    doubt->cause = xasprintf("The GPU was about %s busy, so much of this may be waiting for it.",
                             percent_words(busy).text);
    doubt->remedy = record_fully(digest, "To see the host's side", "");
    return true;
}

static bool doubt_much_unknown(const struct digest *digest, struct doubt *doubt)
{
    double unknown = digest_share(digest, (struct part){ ONLY(BUCKET_NATIVE_UNKNOWN) });
    if (!reaches(unknown, 25))
        return false;
    doubt->buckets = HELD;
    doubt->ceiling = reaches(unknown, 50) ? CONFIDENCE_LOW : CONFIDENCE_MEDIUM;
    doubt->cause = xasprintf("%s is native code that is only assumed to hold the GIL.",
                             percent_words(unknown).text);
    doubt->remedy = has_native_frames(digest->profile)
                        ? xasprintf("To record only what does hold it: py-spy record --gil -f raw "
                                    "-o gil.folded -- python %s",
                                    script_name(digest))
                        : record_fully(digest, "To name that code", "");
    return true;
}

static bool doubt_much_unlisted(const struct digest *digest, struct doubt *doubt)
{
    double unlisted = percent_of(digest->whole - digest->listed, digest->whole);
    if (!reaches(unlisted, 20))
        return false;
    doubt->buckets = EVERY_BUCKET;
    doubt->ceiling = reaches(unlisted, 50) ? CONFIDENCE_LOW : CONFIDENCE_MEDIUM;
    doubt->cause = xasprintf("%s of the run is not listed, and the verdict is of the rest.",
                             percent_words(unlisted).text);
    doubt->remedy =
        xasprintf("To list it all: python -m cProfile -o full.prof %s", script_name(digest));
    return true;
}

static bool doubt_no_waits(const struct digest *digest, struct doubt *doubt)
{
    if (digest->profile->recording.waits != WAITS_LEFT_OUT)
        return false;
    doubt->cause = xstrdup("Only time on the CPU was recorded, so I/O and waits for the GIL "
                           "cannot show.");
    doubt->remedy = record_fully(digest, "To see them", "");
    return true;
}

bool has_measured_gil(const struct profile *profile)
{
    for (size_t i = 0; i < profile->samples.count; i++)
        if (profile->samples.items[i].state == STATE_HOLDS_GIL)
            return true;
    return false;
}

static bool doubt_no_native_frames(const struct digest *digest, struct doubt *doubt)
{
    if (!reaches(digest_share(digest, (struct part){ HELD }), 25) ||
        has_native_frames(digest->profile) || has_measured_gil(digest->profile))
        return false;
    doubt->buckets = HELD;
    doubt->cause = xstrdup("Native code is not named here, so a call that lets go of the GIL can "
                           "pass for one that holds it.");
    doubt->remedy = record_fully(digest, "To tell them apart", "");
    return true;
}

static bool file_calls_array_library(const struct profile *profile, file_id file)
{
    for (size_t i = 0; file != NO_ID && i < profile->edges.count; i++) {
        struct edge edge = profile->edges.items[i];
        if (profile->functions.items[edge.caller].file != file)
            continue;
        const struct function *callee = &profile->functions.items[edge.callee];
        const char *origin =
            callee->file == NO_ID ? callee->name : profile_path(profile, callee->file);
        if (strstr(origin, "numpy") || strstr(origin, "torch"))
            return true;
    }
    return false;
}

static bool doubt_hidden_array_work(const struct digest *digest, struct doubt *doubt)
{
    struct part python = { ONLY(BUCKET_PYTHON_CPU) };
    if (digest->profile->recording.recorder != RECORDER_CPROFILE ||
        !reaches(digest_share(digest, python), 40) ||
        !file_calls_array_library(digest->profile, find_culprit(digest, python).place.file))
        return false;
    doubt->buckets = HELD;
    doubt->cause = xstrdup("cProfile counts arithmetic on arrays as Python time, though on large "
                           "arrays it lets go of the GIL.");
    doubt->remedy = record_fully(digest, "To tell them apart", "");
    return true;
}

static bool keeps_gil_for_small_inputs(const char *family)
{
    static const char *const families[] = { "hashlib", "zlib", "numpy", "blas" };
    for (size_t i = 0; i < COUNT(families); i++)
        if (strcmp(family, families[i]) == 0)
            return true;
    return false;
}

/* A stack cannot show the size of a buffer, but a caller that is itself busy makes short calls.
 * With several threads at work, a GIL that is kept would show as waits for it. */
static bool doubt_call_size_unknown(const struct digest *digest, struct doubt *doubt)
{
    struct part releasing = { ONLY(BUCKET_NATIVE_RELEASE) };
    if (digest->profile->function_calls.count || digest->working_threads > 1 ||
        !reaches(digest_share(digest, releasing), 30) ||
        !keeps_gil_for_small_inputs(main_family(digest, releasing)))
        return false;
    struct culprit caller = find_culprit(digest, releasing);
    double overhead = percent_of(
        function_cost(digest, caller.place.function, (struct part){ HELD }), caller.amount);
    if (caller.place.function == NO_ID || !reaches(overhead, 4))
        return false;
    doubt->buckets = releasing.buckets;
    doubt->ceiling = reaches(overhead, 50) ? CONFIDENCE_LOW : CONFIDENCE_MEDIUM;
    doubt->cause = xasprintf("%s may pass small buffers, for which libraries keep the GIL; samples "
                             "cannot show that.",
                             subject_words(digest->profile, caller.place).text);
    doubt->remedy = xasprintf("To see the time per call: python -m cProfile -o calls.prof %s",
                              script_name(digest));
    return true;
}

static bool (*const checks[DOUBT_COUNT])(const struct digest *, struct doubt *) = {
    [DOUBT_FEW_SAMPLES] = doubt_few_samples,
    [DOUBT_UNSEEN_CHILDREN] = doubt_unseen_children,
    [DOUBT_UNSEEN_WORKERS] = doubt_unseen_workers,
    [DOUBT_UNSEEN_CALLEES] = doubt_unseen_callees,
    [DOUBT_BUSY_GPU] = doubt_busy_gpu,
    [DOUBT_MUCH_UNKNOWN] = doubt_much_unknown,
    [DOUBT_MUCH_UNLISTED] = doubt_much_unlisted,
    [DOUBT_NO_WAITS] = doubt_no_waits,
    [DOUBT_NO_NATIVE_FRAMES] = doubt_no_native_frames,
    [DOUBT_HIDDEN_ARRAY_WORK] = doubt_hidden_array_work,
    [DOUBT_CALL_SIZE_UNKNOWN] = doubt_call_size_unknown,
};

void add_doubts(doubt_list *doubts, const struct digest *digest)
{
    for (enum doubt_kind kind = 0; kind < DOUBT_COUNT; kind++) {
        struct doubt doubt = { kind, digest->input, .ceiling = CONFIDENCE_MEDIUM };
        if (checks[kind](digest, &doubt))
            ARRAY_PUSH(*doubts, doubt);
    }
}

void doubts_free(doubt_list *doubts)
{
    for (size_t i = 0; i < doubts->count; i++) {
        free(doubts->items[i].cause);
        free(doubts->items[i].remedy);
    }
    free(doubts->items);
}
