#include "analysis/findings.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/findings/situation.h"
#include "analysis/limit.h"

/* Inputs of different kinds do not average. The findings are about the first kind here that is
 * among them; the others get only their remarks. */
enum kind { KIND_PYTHON, KIND_GPU, KIND_TIME, KIND_NO_TIME, KIND_COUNTERS, KIND_OPERATIONS };

static enum kind kind_of(const struct digest *digest)
{
    const struct profile *profile = digest->profile;
    if (profile->recording.gpu_window > 0)
        return KIND_GPU;
    if (digest->scheme == SCHEME_NONE && profile->functions.count == 0)
        return digest_is_of_time(digest) ? KIND_OPERATIONS : KIND_COUNTERS;
    if (!digest_is_of_time(digest) || !(digest->working > 0))
        return KIND_NO_TIME;
    return digest->scheme == SCHEME_PYTHON ? KIND_PYTHON : KIND_TIME;
}

static void average_shares(struct situation *situation)
{
    struct findings *findings = situation->findings;
    findings->scheme = situation->digests.items->scheme;
    for (size_t i = 0; i < situation->digests.count; i++) {
        const struct digest *digest = &situation->digests.items[i];
        for (enum bucket bucket = 0; bucket < BUCKET_COUNT; bucket++)
            findings->shares[bucket] += percent_of(digest->buckets[bucket], digest->whole) /
                                        (double)situation->digests.count;
    }
}

static void conclude_on_python(struct situation *situation)
{
    for (size_t i = 0; i < situation->digests.count; i++)
        add_doubts(&situation->doubts, &situation->digests.items[i]);
    judge_python(situation);
    advise_on_python(situation);
}

static void (*const judges[])(struct situation *) = {
    [KIND_PYTHON] = conclude_on_python, [KIND_GPU] = judge_gpu,
    [KIND_TIME] = judge_without_gil,    [KIND_NO_TIME] = judge_without_gil,
    [KIND_COUNTERS] = judge_counters,   [KIND_OPERATIONS] = judge_operations,
};

static void (*const advisers[])(struct situation *, const struct digest *) = {
    [KIND_PYTHON] = remark_on_run,        [KIND_GPU] = advise_on_gpu,
    [KIND_TIME] = remark_on_run,          [KIND_NO_TIME] = remark_on_run,
    [KIND_COUNTERS] = advise_on_counters, [KIND_OPERATIONS] = advise_on_operations,
};

static bool comes_before(const struct advice *a, const struct advice *b)
{
    return !isnan(a->impact) && (isnan(b->impact) || a->impact > b->impact + ROUNDING_SLACK);
}

static void free_words(struct advice *advice)
{
    free(advice->action);
    free(advice->why);
}

/* Several runs of one program would each give the same advice. */
static bool repeats_earlier_input(const struct findings *findings, size_t count,
                                  const struct advice *advice)
{
    for (size_t i = 0; i < count; i++)
        if (findings->advice.items[i].input != advice->input &&
            strcmp(findings->advice.items[i].action, advice->action) == 0)
            return true;
    return false;
}

/* An insertion sort, so that ties keep the order in which they were written. */
static void rank_advice(struct findings *findings)
{
    struct advice *items = findings->advice.items;
    size_t ranked = 0;
    for (size_t i = 0; i < findings->advice.count; i++) {
        struct advice next = items[i];
        if (repeats_earlier_input(findings, ranked, &next)) {
            free_words(&next);
            continue;
        }
        size_t at = ranked++;
        for (; at > 0 && comes_before(&next, &items[at - 1]); at--)
            items[at] = items[at - 1];
        items[at] = next;
    }
    findings->advice.count = ranked;
}

struct findings *findings_new(const struct analysis *const *analyses, size_t count)
{
    struct findings *findings = xcalloc(1, sizeof *findings);
    findings->verdict = (struct verdict){ .confidence = CONFIDENCE_HIGH, .bucket = NO_BUCKET };
    struct situation situation = { .findings = findings };
    struct digest *digests = xcalloc(count, sizeof *digests);
    const struct digest *leader = digests;
    for (size_t i = 0; i < count; i++) {
        digests[i] = digest_new(analyses[i], i);
        if (kind_of(&digests[i]) < kind_of(leader))
            leader = &digests[i];
    }
    for (size_t i = 0; i < count; i++)
        if (kind_of(&digests[i]) == kind_of(leader) && digests[i].scheme == leader->scheme)
            ARRAY_PUSH(situation.digests, digests[i]);

    if (situation.digests.count) {
        average_shares(&situation);
        judges[kind_of(leader)](&situation);
    }
    for (size_t i = 0; i < count; i++)
        advisers[kind_of(&digests[i])](&situation, &digests[i]);
    advise_on_worst_doubt(&situation);
    rank_advice(findings);

    for (size_t i = 0; i < count; i++)
        digest_free(&digests[i]);
    free(digests);
    free(situation.digests.items);
    doubts_free(&situation.doubts);
    return findings;
}

void findings_free(struct findings *findings)
{
    if (!findings)
        return;
    for (size_t i = 0; i < findings->advice.count; i++)
        free_words(&findings->advice.items[i]);
    free(findings->advice.items);
    free(findings->verdict.figure);
    free(findings->verdict.meaning);
    free(findings);
}

const char *confidence_name(enum confidence confidence)
{
    static const char *const names[] = { "low", "medium", "high" };
    return names[confidence];
}
