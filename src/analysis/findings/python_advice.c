/* What to do about a Python program's time: one row for each piece of advice. */
#include <math.h>
#include <stdlib.h>

#include "analysis/classify/reasons.h"
#include "analysis/findings/python_wording.h"
#include "analysis/limit.h"

#define PYTHON ONLY(BUCKET_PYTHON_CPU)
#define HOLDING ONLY(BUCKET_NATIVE_HOLD)
#define GIL_WAIT ONLY(BUCKET_GIL_WAIT)
#define NEVER INFINITY

static const struct advice_rule {
    const char *id;
    struct part part;
    double from;   /* the part's share at which it applies */
    double factor; /* how much of that share it may save */
    double high_from;
    wording_function *describe;
    unsigned also_saves;
    bool is_a_long_shot;
} advice_rules[] = {
    { "threads-will-not-help", { HELD }, 40, 1, 60, describe_no_threads },
    { "use-processes", { HELD }, 40, 0.9, 60, describe_processes },
    { "vectorise", { PYTHON }, 25, 0.85, NEVER, describe_vectorising },
    { "try-free-threading",
      { PYTHON },
      25,
      0.5,
      NEVER,
      describe_free_threading,
      .is_a_long_shot = true },
    { "use-threads", { RELEASED }, 30, 1, 60, describe_threads },
    { "overlap-waits", { ONLY(BUCKET_IO_WAIT) }, 30, 0.95, 50, describe_overlapping },
    { "move-to-processes", { GIL_WAIT }, 20, 0.9, 20, describe_moving_threads, .also_saves = HELD },
    { "fewer-threads", { GIL_WAIT }, 10, 1, NEVER, describe_fewer_threads },
    { "cheaper-patterns", { HOLDING, "re" }, 10, 0.6, NEVER, describe_patterns },
    { "faster-json", { HOLDING, "json" }, 10, 0.6, NEVER, describe_json },
    { "pickle-less", { HOLDING, "pickle" }, 10, 0.7, NEVER, describe_pickling },
    { "build-arrays-once", { HOLDING, "array-conversion" }, 10, 0.7, NEVER, describe_conversion },
    { "batch-native-calls",
      { HOLDING, .rule = &reasons[REASON_BRIEF_CALLS] },
      25,
      0.5,
      NEVER,
      describe_batching },
    { "import-lazily", { ONLY(BUCKET_IMPORT) }, 15, 0.8, 40, describe_imports },
};

static enum confidence after_doubts(const struct situation *situation, enum bucket bucket,
                                    enum confidence confidence)
{
    for (size_t i = 0; i < situation->doubts.count; i++) {
        const struct doubt *doubt = &situation->doubts.items[i];
        if ((doubt->buckets & ONLY(bucket)) && doubt->ceiling < confidence)
            confidence = doubt->ceiling;
    }
    return confidence;
}

static void apply_rule(struct situation *situation, const struct advice_rule *rule)
{
    double share = mean_share(situation, rule->part);
    if (!reaches(share, rule->from))
        return;
    const struct digest *digest = clearest_input(situation, rule->part);
    /* A thread waits for the GIL where it happens to be; the code to move is what holds it. */
    bool blames_holder = digest_share(digest, (struct part){ rule->also_saves }) > 0;
    struct part blamed = blames_holder ? (struct part){ rule->also_saves } : rule->part;
    struct topic topic = { situation, digest, rule->part, share, find_culprit(digest, blamed) };

    enum bucket bucket = main_bucket(situation, rule->part.buckets);
    enum confidence confidence = rule->is_a_long_shot              ? CONFIDENCE_LOW
                                 : reaches(share, rule->high_from) ? CONFIDENCE_HIGH
                                                                   : CONFIDENCE_MEDIUM;
    double impact =
        rule->factor * (share + mean_share(situation, (struct part){ rule->also_saves }));
    struct advice *advice =
        advise(situation, digest, rule->id, impact, after_doubts(situation, bucket, confidence));
    advice->bucket = bucket;
    point_at_place(advice, topic.culprit.place);
    rule->describe(&topic, advice);
}

/* The most that one function spent in one bucket, in any input. */
static struct topic find_top_hotspot(const struct situation *situation)
{
    struct topic top = { situation };
    for (size_t i = 0; i < situation->digests.count; i++) {
        const struct digest *digest = &situation->digests.items[i];
        for (enum bucket bucket = 0; bucket < BUCKET_COUNT; bucket++) {
            struct part part = { ONLY(bucket) };
            if (digest_share(digest, part) <= top.share)
                continue;
            struct culprit culprit = find_culprit(digest, part);
            if (culprit.share > top.share)
                top = (struct topic){ situation, digest, part, culprit.share, culprit };
        }
    }
    return top;
}

static void advise_on_hotspot(struct situation *situation)
{
    struct topic topic = find_top_hotspot(situation);
    if (!(topic.part.buckets & (PYTHON | HOLDING)) || !reaches(topic.share, 20))
        return;
    /* Where the time is does not depend on who held the GIL, but it does on the sample. */
    enum confidence confidence = after_doubts(situation, NO_BUCKET, CONFIDENCE_HIGH);
    struct advice *advice = advise(situation, topic.digest, "fix-hotspot", topic.share, confidence);
    advice->bucket = topic.culprit.placement.bucket;
    point_at_place(advice, topic.culprit.place);
    describe_hotspot(&topic, advice);
}

void advise_on_worst_doubt(struct situation *situation)
{
    const struct doubt *worst = NULL;
    for (size_t i = 0; i < situation->doubts.count; i++)
        if (!worst || situation->doubts.items[i].ceiling < worst->ceiling)
            worst = &situation->doubts.items[i];
    if (!worst)
        return;
    const struct digest *digest = situation->digests.items;
    while (digest->input != worst->input)
        digest++;
    struct advice *advice = advise(situation, digest, "confirm-verdict", NAN, CONFIDENCE_HIGH);
    advice->action = xstrdup("Confirm the verdict before a rewrite");
    advice->why = xasprintf("%s %s", worst->cause, worst->remedy);
}

void advise_on_python(struct situation *situation)
{
    advise_on_hotspot(situation);
    for (size_t i = 0; i < COUNT(advice_rules); i++)
        apply_rule(situation, &advice_rules[i]);
}
