/* The verdict on a Python program, and the heading of a profile that gets none. */
#include "analysis/findings/situation.h"
#include "analysis/findings/wording.h"
#include "analysis/limit.h"

/* The first that applies. */
static const struct verdict_rule {
    const char *id, *title;
    unsigned buckets;
    double from;
    const char *figure, *meaning;
} verdict_rules[] = {
    { "startup-dominated", "STARTUP-DOMINATED", ONLY(BUCKET_IMPORT), 40, "is imports",
      "Loading modules is the cost to cut; threads will not do that." },
    { "gil-contended", "GIL-CONTENDED", ONLY(BUCKET_GIL_WAIT), 20, "waits for the GIL",
      "The threads take turns; more of them will make it worse." },
    { "io-bound", "I/O-BOUND", ONLY(BUCKET_IO_WAIT), 50, "is waiting",
      "Overlapping the waits will gain more than faster code." },
    { "gil-bound", "GIL-BOUND", HELD, 60, "holds the GIL", "Threads will not speed this up." },
    { "gil-releasing", "GIL-RELEASING NATIVE", ONLY(BUCKET_NATIVE_RELEASE), 50, "frees the GIL",
      "Threads can run this work on several cores." },
    { "mixed", "MIXED", HELD, 0, "holds the GIL",
      "No one cause dominates, so treat each part on its own." },
};

/* Where a rule's usual meaning would mislead. */
static const char *qualified_meaning(const struct situation *situation,
                                     const struct verdict_rule *rule)
{
    if (rule->buckets == ONLY(BUCKET_NATIVE_RELEASE) && has_doubt(situation, DOUBT_SMALL_CALLS))
        return "But the calls are too small for that to count: threads are unlikely to help.";
    if (rule->buckets == ONLY(BUCKET_IO_WAIT) && has_doubt(situation, DOUBT_UNSEEN_WORKERS))
        return "But it waits for its own workers, and they may be busy with anything.";
    if (rule->buckets == HELD && rule->from > 0 &&
        reaches(mean_share(situation, (struct part){ RELEASED }), 30))
        return "Threads will not speed up that part, only the rest.";
    return rule->meaning;
}

static char *describe_meaning(const struct situation *situation, const struct verdict_rule *rule)
{
    size_t parked = 0;
    for (size_t i = 0; i < situation->digests.count; i++)
        parked += situation->digests.items[i].parked_threads;
    const char *meaning = qualified_meaning(situation, rule);
    if (parked == 0)
        return xstrdup(meaning);
    return xasprintf("%s %zu parked %s left out.", meaning, parked,
                     parked == 1 ? "thread is" : "threads are");
}

void judge_python(struct situation *situation)
{
    const struct verdict_rule *rule = verdict_rules;
    while (rule->from > 0 &&
           !reaches(mean_share(situation, (struct part){ rule->buckets }), rule->from))
        rule++;
    double share = mean_share(situation, (struct part){ rule->buckets });
    struct verdict *verdict = &situation->findings->verdict;
    *verdict = (struct verdict){
        .id = rule->id,
        .title = rule->title,
        .figure = xasprintf("%s %s", percent_words(share).text, rule->figure),
        .meaning = describe_meaning(situation, rule),
        .confidence = CONFIDENCE_HIGH,
        .bucket = main_bucket(situation, rule->from > 0 ? rule->buckets : EVERY_BUCKET),
    };
    for (size_t i = 0; i < situation->doubts.count; i++)
        if (situation->doubts.items[i].ceiling < verdict->confidence)
            verdict->confidence = situation->doubts.items[i].ceiling;
}

static const char *const bucket_phrases[BUCKET_COUNT] = {
    [BUCKET_APPLICATION] = "in the application",
    [BUCKET_LIBRARY] = "in libraries",
    [BUCKET_RUNTIME] = "in the runtime",
    [BUCKET_KERNEL] = "in the kernel",
    [BUCKET_WAITING] = "is waiting",
};

static bool is_memory(const struct metric *metric)
{
    return metric->unit == UNIT_BYTES || metric->role == ROLE_ALLOCATIONS;
}

static void advise_on_largest_cost(struct situation *situation, const struct digest *digest)
{
    struct culprit culprit = find_culprit(digest, (struct part){ ~ONLY(BUCKET_WAITING) });
    if (!reaches(culprit.share, 20) || roles[digest->metric->role].takes_maximum)
        return;
    bool of_memory = is_memory(digest->metric);
    struct advice *advice = advise(situation, digest, of_memory ? "allocate-less" : "fix-hotspot",
                                   culprit.share, CONFIDENCE_HIGH);
    point_at_place(advice, culprit.place);
    struct phrase subject = subject_words(digest->profile, culprit.place);
    advice->action = of_memory ? xasprintf("Allocate less in %s", subject.text)
                               : xasprintf("Speed up %s first", subject.text);
    advice->why = xasprintf("%s is in %s, with the library code that it calls.",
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
    verdict->title = is_of_time ? "TIME" : is_memory(digest->metric) ? "MEMORY" : "COUNTS";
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
    verdict->meaning =
        culprit.amount > 0
            ? xasprintf("The largest part, %s, is in %s.", percent_words(culprit.share).text,
                        subject_words(digest->profile, culprit.place).text)
            : xstrdup("No cost was recorded on any function.");
    advise_on_largest_cost(situation, digest);
    for (size_t i = 0; is_of_time && i < COUNT(overheads); i++)
        advise_on_overhead(situation, &overheads[i]);
}
