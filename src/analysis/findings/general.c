/* The heading and advice for code that gets no GIL verdict: not Python, or not timed. */
#include "analysis/findings/situation.h"
#include "analysis/findings/wording.h"
#include "analysis/limit.h"

static const char *const bucket_phrases[BUCKET_COUNT] = {
    [BUCKET_APPLICATION] = "is the application",
    [BUCKET_LIBRARY] = "is in libraries",
    [BUCKET_RUNTIME] = "is in the runtime",
    [BUCKET_KERNEL] = "is in the kernel",
    [BUCKET_WAITING] = "is waiting",
};

static bool is_memory(const struct metric *metric)
{
    return metric->unit == UNIT_BYTES || metric->role == ROLE_ALLOCATIONS;
}

static void advise_on_largest_cost(struct situation *situation, const struct digest *digest)
{
    struct culprit culprit = find_culprit(digest, (struct part){ ~ONLY(BUCKET_WAITING) });
    function_id function = culprit.place.function;
    bool is_code =
        function == NO_ID || digest->profile->functions.items[function].kind != FUNCTION_MARKER;
    if (!is_code || !reaches(culprit.share, 20) || roles[digest->metric->role].takes_maximum)
        return;
    bool of_memory = is_memory(digest->metric);
    struct advice *advice = advise(situation, digest, of_memory ? "allocate-less" : "fix-hotspot",
                                   culprit.share, CONFIDENCE_HIGH);
    point_at_place(advice, culprit.place);
    struct phrase subject = subject_words(digest->profile, culprit.place);
    advice->action = of_memory ? xasprintf("Allocate less in %s", subject.text)
                               : xasprintf("Speed up %s first", subject.text);
    advice->why = xasprintf("%s is in %s, counting any library code that it calls.",
                            cost_words(digest, culprit).text,
                            place_words(digest->profile, culprit.place).text);
}

static const struct overhead {
    const char *id;
    enum bucket bucket;
    double from;
    const char *action, *hint;
} overheads[] = {
    { "ease-runtime", BUCKET_RUNTIME, 20, "Give the runtime less to do",
      "That is usually allocation and collection: reuse buffers and objects." },
    { "fewer-system-calls", BUCKET_KERNEL, 20, "Ask less of the kernel",
      "Look for small reads and writes, and for page faults on fresh memory." },
    { "overlap-waits", BUCKET_WAITING, 30, "Look at what it waits for",
      "Faster code will not shorten that; overlapping the waits can." },
};

static void advise_on_overhead(struct situation *situation, const struct overhead *overhead)
{
    struct part part = { ONLY(overhead->bucket) };
    double share = mean_share(situation, part);
    if (!reaches(share, overhead->from))
        return;
    struct advice *advice =
        advise(situation, clearest_input(situation, part), overhead->id, share, CONFIDENCE_MEDIUM);
    advice->bucket = overhead->bucket;
    advice->evidence = EVIDENCE_BUCKET;
    advice->action = xstrdup(overhead->action);
    advice->why = xasprintf("%s %s. %s", percent_words(share).text,
                            bucket_phrases[overhead->bucket], overhead->hint);
}

void judge_without_gil(struct situation *situation)
{
    const struct digest *digest = situation->digests.items;
    struct verdict *verdict = &situation->findings->verdict;
    enum bucket bucket = main_bucket(situation, EVERY_BUCKET);
    bool is_of_time = digest_is_of_time(digest);
    verdict->title = is_of_time && digest->metric->unit != UNIT_COUNT ? "TIME"
                     : is_memory(digest->metric)                      ? "MEMORY"
                                                                      : "COUNTS";
    if (is_of_time && bucket != NO_BUCKET && bucket_phrases[bucket]) {
        verdict->bucket = bucket;
        verdict->figure = xasprintf(
            "%s %s", percent_words(mean_share(situation, (struct part){ ONLY(bucket) })).text,
            bucket_phrases[bucket]);
    } else {
        verdict->figure =
            xasprintf("%s in all", format_in_words(digest->whole, digest->metric->unit).text);
    }
    struct culprit culprit = find_culprit(digest, (struct part){ ~ONLY(BUCKET_WAITING) });
    verdict->meaning = culprit.amount > 0
                           ? xasprintf("%s of the run is in %s, with the libraries that it calls.",
                                       percent_words(culprit.share).text,
                                       subject_words(digest->profile, culprit.place).text)
                           : xstrdup("No function has any of it.");
    advise_on_largest_cost(situation, digest);
    for (size_t i = 0; is_of_time && i < COUNT(overheads); i++)
        advise_on_overhead(situation, &overheads[i]);
}
