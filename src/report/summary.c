#include "report/summary.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "report/share_table.h"
#include "tables/run_tables.h"

enum { MOST_FAMILIES = 3 };

#define NOTABLE_PERCENT 0.5

static bool only_repeats_bucket(struct span family, const struct bucket_traits *bucket)
{
    return span_is_ignoring_case(family, bucket->title) || span_is(family, bucket->key) ||
           span_is_ignoring_case(family, bucket->tag) || span_is(family, "other");
}

static void name_families(struct share *share, const struct breakdown *breakdown)
{
    struct buffer names = { 0 };
    for (size_t i = 0, named = 0; i < breakdown->families.count && named < MOST_FAMILIES; i++) {
        const struct family_cost *family = &breakdown->families.items[i];
        double percent = percent_of(family->amount, breakdown->whole);
        if (family->bucket != share->bucket || percent < 1)
            continue;
        buffer_printf(&names, "%s%s", named++ ? ", " : "", family->family);
        if (family->amount < 0.99 * share->amount)
            buffer_printf(&names, " %s", format_in_words(percent, UNIT_PERCENT).text);
    }
    if (!only_repeats_bucket(buffer_span(&names), &buckets[share->bucket]))
        snprintf(share->families, sizeof share->families, "%s", buffer_text(&names));
    buffer_free(&names);
}

share_list list_shares(const struct analysis *analysis)
{
    const struct breakdown *breakdown = &analysis->breakdown;
    share_list shares = { 0 };
    for (enum bucket bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        double amount = breakdown->buckets[bucket];
        if (!(percent_of(amount, breakdown->whole) >= VISIBLE_PERCENT))
            continue;
        struct share share = { buckets[bucket].title, bucket, amount,
                               percent_of(amount, breakdown->whole) };
        name_families(&share, breakdown);
        ARRAY_PUSH(shares, share);
    }
    double unlisted = breakdown->whole - breakdown->listed;
    double percent = percent_of(unlisted, breakdown->whole);
    if (shares.count && percent >= NOTABLE_PERCENT)
        ARRAY_PUSH(shares, (struct share){ "Not listed", NO_BUCKET, unlisted, percent, true });
    return shares;
}

share_list list_mean_shares(const struct findings *findings)
{
    share_list shares = { 0 };
    for (enum bucket bucket = 0; bucket < BUCKET_COUNT; bucket++)
        if (findings->shares[bucket] > 0)
            ARRAY_PUSH(shares, (struct share){ buckets[bucket].title, bucket, NAN,
                                               findings->shares[bucket] });
    return shares;
}

const char *shares_title(const struct analysis *analysis)
{
    const struct metric *metric = breakdown_metric(analysis);
    if (metric->unit == UNIT_BYTES)
        return "Where the memory goes";
    if (metric->role == ROLE_GPU_TIME)
        return "Where the GPU time goes";
    return metric->unit == UNIT_SAMPLES || metric->unit == UNIT_SECONDS ? "Where the time goes"
                                                                        : "Where the cost is";
}

static double sum_of_figures(const struct metric *metric)
{
    const figures *values = metric->frames.count ? &metric->frames : &metric->samples;
    double total = NAN;
    for (size_t i = 0; i < values->count; i++)
        total = role_combine(metric->role, total, values->items[i]);
    return total;
}

double metric_total(const struct analysis *analysis, metric_id metric)
{
    const struct profile *profile = analysis->profile;
    const struct metric *measured = &profile->metrics.items[metric];
    const struct tally *tally =
        metric == analysis->scope.metric ? analysis->tally : analysis->by_role[measured->role];
    if (!tally || tally->metric != metric)
        return sum_of_figures(measured);
    return profile->frames.count || profile->samples.count ? tally->listed : tally->whole;
}

bool is_worth_showing(const struct table *table, const struct analysis *analysis)
{
    if (table == &shares_table || table == &families_table) /* they are drawn as bars */
        return false;
    if (table == &threads_table)
        return analysis->profile->threads.count > 1;
    return table != &files_table || analysis->profile->files.count > 1;
}

/* Advice with evidence quotes the profile's names, which must never pass for a command. */
char *split_command(const struct advice *advice, const char **command)
{
    static const char *const starts[] = { ": py-spy ", ": python -m ", ": hotline " };
    *command = NULL;
    for (size_t i = 0; i < COUNT(starts) && advice->evidence == EVIDENCE_NONE; i++) {
        const char *colon = strstr(advice->why, starts[i]);
        if (colon && !span_ends_with(span_of(colon), ".")) {
            *command = colon + strlen(": ");
            return span_dup(span_head(span_of(advice->why), (size_t)(colon + 1 - advice->why)));
        }
    }
    return xstrdup(advice->why);
}

static void add_count(struct buffer *out, size_t count, const char *noun)
{
    buffer_printf(out, " · %s %s%s", format_amount((double)count, UNIT_COUNT).text, noun,
                  count == 1 ? "" : "s");
}

static void add_threads(struct buffer *out, const struct analysis *analysis)
{
    size_t count = analysis->profile->threads.count, chosen = 0;
    for (thread_id thread = 0; thread < count; thread++)
        chosen += scope_has_thread(&analysis->scope, thread);
    if (chosen < count)
        buffer_printf(out, " · %zu of %zu threads", chosen, count);
    else if (count > 1)
        add_count(out, count, "thread");
}

char *describe_run(const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    const struct recording *recording = &profile->recording;
    const struct metric *metric = analysis->metric;
    struct buffer out = { 0 };
    buffer_add_text(&out, recording->format);
    struct short_text elapsed = format_amount(recording->elapsed, UNIT_SECONDS);
    struct short_text whole = format_in_words(analysis->tally->whole, metric->unit);
    if (!isnan(recording->elapsed))
        buffer_printf(&out, " · ran for %s", elapsed.text);
    if (roles[metric->role].takes_maximum)
        buffer_printf(&out, " · by %s", metric->name);
    else if (metric->unit == UNIT_SAMPLES && metric->role == ROLE_TIME)
        buffer_printf(&out, " · %s", whole.text);
    else if (strcmp(whole.text, elapsed.text) != 0)
        buffer_printf(&out, " · %s: %s", metric->name, whole.text);
    if (!isnan(recording->peak_memory))
        buffer_printf(&out, " · peak memory %s",
                      format_amount(recording->peak_memory, UNIT_BYTES).text);
    if (profile->files.count)
        add_count(&out, profile->files.count, "file");
    add_threads(&out, analysis);
    if (analysis->scope.mine)
        buffer_add_text(&out, " · only my code");
    return buffer_release(&out);
}

char *verdict_sentence(const struct verdict *verdict)
{
    struct span figure = span_of(verdict->figure), meaning = span_of(verdict->meaning);
    return xasprintf("%s%s%s.%s%s", verdict->title, figure.length ? ": " : "", figure.start,
                     meaning.length ? " " : "", meaning.start);
}

char *describe_weight(const struct advice *advice)
{
    const char *confidence = confidence_name(advice->confidence);
    if (isnan(advice->impact))
        return xasprintf("%s confidence", confidence);
    return xasprintf("impact %s, %s confidence", format_in_words(advice->impact, UNIT_PERCENT).text,
                     confidence);
}
