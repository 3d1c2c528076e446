/* The verdict on a Python program. */
#include <math.h>

#include "analysis/findings/situation.h"
#include "analysis/findings/wording.h"
#include "analysis/limit.h"
#include "base/buffer.h"

enum { CLOSE_CALL = 3 }; /* points */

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
    if (rule->buckets == ONLY(BUCKET_NATIVE_RELEASE) &&
        has_doubt(situation, DOUBT_CALL_SIZE_UNKNOWN))
        return "Threads can help, but only if each call gets a large buffer.";
    if (rule->buckets == ONLY(BUCKET_IO_WAIT) && has_doubt(situation, DOUBT_UNSEEN_CHILDREN))
        return "But the work is in child processes, which this profile does not show.";
    if (rule->buckets == ONLY(BUCKET_IO_WAIT) && has_doubt(situation, DOUBT_UNSEEN_WORKERS))
        return "But it waits for its own workers, and they may be busy with anything.";
    if (rule->buckets == HELD && rule->from > 0 &&
        reaches(mean_share(situation, (struct part){ RELEASED }), 30))
        return "Threads will not speed up that part, only the rest.";
    if ((rule->buckets & RELEASED) && reaches(mean_share(situation, (struct part){ HELD }), 40))
        return "Threads can overlap that part, but much of the rest holds the GIL.";
    return rule->meaning;
}

static char *describe_meaning(const struct situation *situation, const struct verdict_rule *rule)
{
    size_t parked = 0;
    bool has_supervisor = false;
    for (size_t i = 0; i < situation->digests.count; i++) {
        parked += situation->digests.items[i].parked_threads;
        has_supervisor |= situation->digests.items[i].supervisor != NO_ID;
    }
    struct buffer meaning = { 0 };
    buffer_add_text(&meaning, qualified_meaning(situation, rule));
    if (parked > 0)
        buffer_printf(&meaning, " %zu parked %s left out.", parked,
                      parked == 1 ? "thread is" : "threads are");
    if (has_supervisor)
        buffer_add_text(&meaning, " One thread's wait for the others is left out.");
    return buffer_release(&meaning);
}

/* Whether a few points either way would have given another verdict. */
static bool is_close_call(const struct situation *situation, const struct verdict_rule *chosen)
{
    for (const struct verdict_rule *rule = verdict_rules; rule <= chosen; rule++)
        if (rule->from > 0 &&
            fabs(mean_share(situation, (struct part){ rule->buckets }) - rule->from) < CLOSE_CALL)
            return true;
    return false;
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
        .confidence = is_close_call(situation, rule) ? CONFIDENCE_MEDIUM : CONFIDENCE_HIGH,
        .bucket = main_bucket(situation, rule->from > 0 ? rule->buckets : EVERY_BUCKET),
    };
    for (size_t i = 0; i < situation->doubts.count; i++)
        if (situation->doubts.items[i].ceiling < verdict->confidence)
            verdict->confidence = situation->doubts.items[i].ceiling;
}
