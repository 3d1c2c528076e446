#include "analysis/findings/python_wording.h"

#include <stdio.h>

#include "analysis/findings/wording.h"
#include "analysis/limit.h"
#include "base/path.h"

enum { WORKERS = 4 };

/* Amdahl's law: the speed-up if that share of the run divided evenly among the workers. */
static double best_speed_up(double share)
{
    return 100 / (100 - share + share / WORKERS);
}

static struct phrase subject(const struct topic *topic)
{
    return subject_words(topic->digest->profile, topic->culprit.place);
}

/* ", most of it in f (a.py:3)", or nothing when the cost is on no function. */
static struct phrase whereabouts(const struct topic *topic)
{
    struct phrase out = { "" };
    double share = topic->culprit.share, whole = digest_share(topic->digest, topic->part);
    const char *extent = share >= whole * 0.95 ? "in" : share > whole / 2 ? "mostly in" : "led by";
    if (topic->culprit.amount > 0)
        snprintf(out.text, sizeof out.text, ", %s %.170s", extent,
                 place_words(topic->digest->profile, topic->culprit.place).text);
    return out;
}

/* Whether there is advice both for and against threads, so that each must name its part. */
static bool is_divided(const struct topic *topic)
{
    return reaches(mean_share(topic->situation, (struct part){ HELD }), 40) &&
           reaches(mean_share(topic->situation, (struct part){ RELEASED }), 30);
}

static bool is_contended(const struct topic *topic)
{
    return reaches(mean_share(topic->situation, (struct part){ ONLY(BUCKET_GIL_WAIT) }), 10);
}

/* What would run in parallel without a shared GIL: the part, and the queue for it. */
static double with_gil_waits(const struct topic *topic)
{
    return topic->share + mean_share(topic->situation, (struct part){ ONLY(BUCKET_GIL_WAIT) });
}

static bool is_mostly(const struct topic *topic, enum bucket bucket, const char *family)
{
    return mean_share(topic->situation, (struct part){ ONLY(bucket), family }) > topic->share / 2;
}

static bool includes_callees(const struct topic *topic)
{
    return topic->digest->profile->recording.recorder == RECORDER_LINE_PROFILER &&
           topic->culprit.placement.bucket == BUCKET_PYTHON_CPU &&
           has_doubt(topic->situation, DOUBT_UNSEEN_CALLEES);
}

static void add_hotspot_hint(struct buffer *why, const struct topic *topic)
{
    const struct profile *profile = topic->digest->profile;
    struct culprit culprit = topic->culprit;
    double calls = figure_at(&profile->function_calls, culprit.place.function, 0);
    if (culprit.placement.bucket == BUCKET_NATIVE_HOLD)
        buffer_add_text(why, " Make fewer of them, or give them less data.");
    else if (includes_callees(topic))
        buffer_add_text(why, " A line that only passes work on is not the one to fix.");
    else if (calls >= 10000)
        buffer_printf(why, " It runs %s times: call it less, or cache it.",
                      count_words(calls).text);
    else
        buffer_add_text(why, " A better algorithm beats any number of cores.");
}

void describe_hotspot(const struct topic *topic, struct advice *advice)
{
    struct culprit culprit = topic->culprit;
    struct buffer why = { 0 };
    buffer_add_text(&why, cost_words(topic->digest, culprit).text);
    if (includes_callees(topic))
        buffer_add_text(&why, " is its code and all that it calls");
    else if (culprit.placement.bucket == BUCKET_PYTHON_CPU)
        buffer_add_text(&why, " is its Python code");
    else
        buffer_printf(&why, " is its native calls (%s)", name_words(culprit.placement.family).text);
    if (culprit.place.file != NO_ID)
        buffer_printf(&why, ", %s %s",
                      culprit.amount_on_line == 0 || culprit.amount_on_line >= culprit.amount * 0.95
                          ? "at"
                          : "hottest at",
                      location_words(topic->digest->profile, culprit.place).text);
    if (topic->situation->digests.count > 1)
        buffer_printf(&why, " in %s",
                      name_words(path_base_name(topic->digest->analysis->run->name)).text);
    buffer_add_byte(&why, '.');
    add_hotspot_hint(&why, topic);
    advice->action = includes_callees(topic)
                         ? xasprintf("Look at what %s calls", subject(topic).text)
                         : xasprintf("Fix %s first", subject(topic).text);
    advice->why = buffer_release(&why);
}

void describe_no_threads(const struct topic *topic, struct advice *advice)
{
    bool is_whole_story = reaches(topic->share, 60) && !is_divided(topic);
    advice->action = xstrdup(is_whole_story ? "Do not add threads for speed"
                                            : "Do not thread the CPU-bound part");
    advice->why = xasprintf("%s holds the GIL%s. Threads would only take turns at it.",
                            percent_words(topic->share).text, whereabouts(topic).text);
}

void describe_processes(const struct topic *topic, struct advice *advice)
{
    advice->action = xstrdup(is_divided(topic) ? "Use processes for the CPU-bound part"
                                               : "Use processes to reach more cores");
    advice->why = xasprintf("If the %s that needs the GIL splits into separate jobs, a pool of %d "
                            "gives at most %.1fx.",
                            percent_words(with_gil_waits(topic)).text, WORKERS,
                            best_speed_up(with_gil_waits(topic)));
}

void describe_vectorising(const struct topic *topic, struct advice *advice)
{
    advice->action = xstrdup("Vectorise or compile the Python loops");
    advice->why = xasprintf("%s is bytecode%s. Try built-ins, numpy, Cython or Numba.",
                            percent_words(topic->share).text, whereabouts(topic).text);
}

void describe_free_threading(const struct topic *topic, struct advice *advice)
{
    advice->action = xstrdup("Try the free-threaded build");
    advice->why =
        xasprintf("With no GIL, %d threads could share the %s that is bytecode, for at "
                  "most %.1fx. Every extension must support it.",
                  WORKERS, percent_words(topic->share).text, best_speed_up(with_gil_waits(topic)));
}

static const char *action_for_threads(const struct topic *topic, bool is_waiting)
{

    if (is_divided(topic) || is_contended(topic))
        return is_waiting ? "Use threads only for the waiting part"
                          : "Use threads only for the native part";
    if (is_mostly(topic, BUCKET_IO_WAIT, "select"))
        return "Use threads, or more tasks, for the waits";
    if (topic->digest->working_threads > 1)
        return is_waiting ? "Keep the threads, and try more" : "Keep the threads, up to one a core";
    return is_waiting ? "Use threads: they can wait together" : "Use threads for the native work";
}

static const char *proviso_for_threads(const struct topic *topic)
{
    static const char *const pooled[] = { "blas", "openmp", "torch", "polars", "rust-threads" };
    if (has_doubt(topic->situation, DOUBT_CALL_SIZE_UNKNOWN))
        return ", if each call gets a large buffer";
    for (size_t i = 0; i < COUNT(pooled); i++)
        if (is_mostly(topic, BUCKET_NATIVE_RELEASE, pooled[i]))
            return "; less if the library's own threads already fill the cores";
    return "";
}

void describe_threads(const struct topic *topic, struct advice *advice)
{
    advice->action = xstrdup(action_for_threads(topic, is_mostly(topic, BUCKET_IO_WAIT, NULL)));
    advice->why = xasprintf("%s leaves the GIL free%s. %d threads give at most %.1fx over one%s.",
                            percent_words(topic->share).text, whereabouts(topic).text, WORKERS,
                            best_speed_up(topic->share), proviso_for_threads(topic));
}

static const struct {
    const char *family, *action, *hint;
} kinds_of_wait[] = {
    { "sleep", "Sleep less, or overlap the sleeps",
      "Wait on an event in place of polling, or overlap the waits with asyncio or a bounded "
      "pool." },
    { "select", "Keep more requests in flight",
      "If that is an idle event loop, start tasks together with asyncio.gather, under a limit." },
    { "lock", "Find out what the waits are for",
      "That is locks, queues or futures: speed up the other side, or overlap it in a bounded "
      "pool." },
    { "process", "Run the child processes side by side",
      "Start several before waiting for any, with asyncio or a bounded pool." },
    { "database", "Overlap or batch the queries",
      "Ask for more in each round trip, or run several at once with asyncio or a bounded pool." },
    { NULL, "Overlap the waits", "Keep several going at once, with asyncio or a bounded pool." },
};

void describe_overlapping(const struct topic *topic, struct advice *advice)
{
    size_t kind = 0;
    while (kinds_of_wait[kind].family &&
           !is_mostly(topic, BUCKET_IO_WAIT, kinds_of_wait[kind].family))
        kind++;
    advice->action = xstrdup(kinds_of_wait[kind].action);
    advice->why = xasprintf("%s is waiting%s. %s", percent_words(topic->share).text,
                            whereabouts(topic).text, kinds_of_wait[kind].hint);
}

void describe_moving_threads(const struct topic *topic, struct advice *advice)
{
    double held = mean_share(topic->situation, (struct part){ HELD });
    advice->action = xstrdup("Move the CPU-bound threads to processes");
    advice->why = xasprintf("%s waits for the GIL while %s holds it, above all in %s. %d processes "
                            "give at most %.1fx.",
                            percent_words(topic->share).text, percent_words(held).text,
                            place_words(topic->digest->profile, topic->culprit.place).text, WORKERS,
                            best_speed_up(topic->share + held));
}

void describe_fewer_threads(const struct topic *topic, struct advice *advice)
{
    advice->action = xstrdup("Run fewer CPU-bound threads");
    advice->why = xasprintf("%s is spent queueing for the GIL%s. In one process, one such thread "
                            "does as much as several.",
                            percent_words(topic->share).text, whereabouts(topic).text);
}

static void describe_cost(const struct topic *topic, struct advice *advice, const char *action,
                          const char *activity, const char *hint)
{
    advice->action = xstrdup(action);
    advice->why = xasprintf("%s goes on %s%s. %s", percent_words(topic->share).text, activity,
                            whereabouts(topic).text, hint);
}

void describe_patterns(const struct topic *topic, struct advice *advice)
{
    describe_cost(topic, advice, "Use cheaper regular expressions", "matching",
                  "Anchor the patterns, avoid nested repeats, and try a plain string test first.");
}

void describe_json(const struct topic *topic, struct advice *advice)
{
    describe_cost(topic, advice, "Use a faster JSON library", "JSON",
                  "Try orjson or msgspec; if you have, convert less, or less often.");
}

void describe_pickling(const struct topic *topic, struct advice *advice)
{
    describe_cost(topic, advice, "Pass less between processes", "pickling",
                  "Send paths or indices in place of the data, or use shared memory.");
}

void describe_conversion(const struct topic *topic, struct advice *advice)
{
    describe_cost(topic, advice, "Build arrays once", "converting lists and arrays",
                  "Convert outside the loop, and keep the data in arrays.");
}

void describe_batching(const struct topic *topic, struct advice *advice)
{
    describe_cost(topic, advice, "Make fewer, larger native calls", "tiny native calls",
                  "On small buffers, libraries such as hashlib, zlib and numpy keep the GIL.");
}

void describe_imports(const struct topic *topic, struct advice *advice)
{
    describe_cost(topic, advice, "Import lazily", "imports",
                  "Move the slow ones, which python -X importtime ranks, to where they are used.");
}
