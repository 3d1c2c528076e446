/* What could make a comparison mislead. */
#include <math.h>
#include <stdlib.h>

#include "base/path.h"
#include "compare/story.h"

enum { FEW_SAMPLES = 100, FILES_NAMED = 3 };
#define MUCH_WAITING 10.0 /* percent */
#define WAITING_FACTOR 5.0

static const struct recording *recording_of(const struct comparison *comparison, enum side side)
{
    return &comparison->pairing->sides[side].profile->recording;
}

static void warn_of_units(const struct comparison *comparison, string_list *caveats)
{
    if (comparison->of_shares)
        string_list_add(caveats,
                        "These are shares of each run, not amounts: the base is in %s and the new "
                        "run in %s, which cannot be subtracted. A larger share need not be slower.",
                        unit_name(comparison->analyses[SIDE_BASE]->metric->unit),
                        unit_name(comparison->analyses[SIDE_NEW]->metric->unit));
}

static void warn_of_drift(const struct comparison *comparison, string_list *caveats)
{
    if (!comparison->moved_together)
        return;
    bool is_slower = comparison->total.outcome == OUTCOME_WORSE;
    string_list_add(caveats,
                    "Nearly everything moved together, so the machine or the workload may have "
                    "changed and not the code: the %s run may just have been slowed down. %s",
                    side_name(is_slower ? SIDE_NEW : SIDE_BASE),
                    has_repeats(&comparison->noise)
                        ? "Take the repeats of the two sides in turn."
                        : "Repeat each run a few times, and compare with BASE... --vs NEW...");
}

static double waiting_percent(const struct comparison *comparison, enum side side)
{
    const struct breakdown *breakdown = &comparison->analyses[side]->breakdown;
    double waiting = 0;
    for (enum bucket bucket = 0; bucket < BUCKET_COUNT; bucket++)
        waiting += is_waiting_bucket(bucket) ? breakdown->buckets[bucket] : 0;
    return percent_of(waiting, breakdown->whole);
}

static void warn_of_waiting(const struct comparison *comparison, string_list *caveats)
{
    if (comparison->analyses[SIDE_NEW]->metric->role != ROLE_TIME)
        return;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        enum side other = other_side(side);
        enum waits own = recording_of(comparison, side)->waits;
        enum waits theirs = recording_of(comparison, other)->waits;
        double waiting = waiting_percent(comparison, side);
        if (own == WAITS_INCLUDED && theirs == WAITS_LEFT_OUT)
            string_list_add(caveats,
                            "The %s run includes waiting and the %s run does not, so time spent "
                            "waiting shows as a change. Record both in the same way.",
                            side_name(side), side_name(other));
        else if (own != WAITS_LEFT_OUT && theirs != WAITS_INCLUDED && waiting >= MUCH_WAITING &&
                 waiting >= waiting_percent(comparison, other) * WAITING_FACTOR)
            string_list_add(caveats,
                            "The %s run includes much waiting and the %s run hardly any. Check "
                            "that both were recorded with idle threads (--idle), or both without.",
                            side_name(side), side_name(other));
    }
}

static void warn_of_recorders(const struct comparison *comparison, string_list *caveats)
{
    const struct recording *base = recording_of(comparison, SIDE_BASE);
    const struct recording *now = recording_of(comparison, SIDE_NEW);
    bool are_known = base->recorder != RECORDER_UNKNOWN && now->recorder != RECORDER_UNKNOWN;
    if (are_known ? base->recorder != now->recorder : strcmp(base->format, now->format) != 0)
        string_list_add(caveats, "The runs seem to come from different profilers, which slow a "
                                 "program down and name its parts in different ways.");
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (!comparison->knows_leaks && comparison->pairing->sides[side].profile->leaks.count)
            string_list_add(caveats, "Only the %s run looked for leaks, so they are not compared.",
                            side_name(side));
}

/* "a.py, b.py, c.py and 2 more". */
static char *name_files(const struct comparison *comparison, const id_list *files)
{
    struct buffer names = { 0 };
    for (size_t i = 0; i < files->count && i < FILES_NAMED; i++) {
        const char *path =
            profile_path(comparison->pairing->sides[SIDE_BASE].profile, files->items[i]);
        buffer_printf(&names, "%s%.80s",
                      i == 0                  ? ""
                      : i + 1 == files->count ? " and "
                                              : ", ",
                      path_base_name(path));
    }
    if (files->count > FILES_NAMED)
        buffer_printf(&names, " and %zu more", files->count - FILES_NAMED);
    return buffer_release(&names);
}

static bool has_text_on_one_side(const struct pairing *pairing)
{
    for (size_t i = 0; i < pairing->files_without_text.count; i++) {
        file_id file = pairing->files_without_text.items[i];
        const struct source *base = sources_text(pairing->sides[SIDE_BASE].run->sources, file);
        const struct source *now = sources_text(pairing->sides[SIDE_NEW].run->sources,
                                                paired_id(pairing, ROW_FILE, file, SIDE_NEW));
        if (!base->warning != !now->warning)
            return pairing->sides[SIDE_NEW].profile->recording.is_python;
    }
    return false;
}

static void warn_of_source(const struct comparison *comparison, string_list *caveats)
{
    const struct pairing *pairing = comparison->pairing;
    char *blind = name_files(comparison, &pairing->files_without_text);
    char *shared = name_files(comparison, &pairing->files_with_one_text);
    if (*blind)
        string_list_add(caveats,
                        "Without both runs' source of %s, lines are aligned within each function, "
                        "and some may be paired wrongly. Name the source with --source-dir, and "
                        "the base run's with --base-source or --base-rev.",
                        blind);
    if (has_text_on_one_side(pairing))
        string_list_add(caveats,
                        "Source helps to sort cost into buckets, and only one run has it, "
                        "so the buckets and the verdict may differ for that reason alone.");
    if (*shared)
        string_list_add(caveats,
                        "The only source found for the base run's %s is the new run's, which may "
                        "have been edited since.",
                        shared);
    free(blind);
    free(shared);
}

static void warn_of_few_samples(const struct comparison *comparison, string_list *caveats)
{
    double fewest = INFINITY;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct analysis *analysis = comparison->analyses[side];
        if (analysis->metric->role == ROLE_TIME && analysis->metric->sample_weight > 0)
            fewest = fmin(fewest, analysis->tally->listed / analysis->metric->sample_weight);
    }
    if (fewest < FEW_SAMPLES)
        string_list_add(caveats, "One side has only %s, so only a large change can stand out.",
                        format_in_words(round(fewest), UNIT_SAMPLES).text);
}

static bool has_caveat(const struct profile *profile, const char *text)
{
    for (size_t i = 0; i < profile->caveats.count; i++)
        if (strcmp(profile->caveats.items[i], text) == 0)
            return true;
    return false;
}

static void pass_on_caveats(const struct comparison *comparison, string_list *caveats)
{
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct profile *own = comparison->pairing->sides[side].profile;
        const struct profile *other = comparison->pairing->sides[other_side(side)].profile;
        for (size_t i = 0; i < own->caveats.count; i++) {
            const char *text = own->caveats.items[i];
            if (!has_caveat(other, text))
                string_list_add(caveats, "%s run: %s", side == SIDE_BASE ? "Base" : "New", text);
            else if (side == SIDE_BASE)
                string_list_add(caveats, "%s", text);
        }
    }
}

string_list list_comparison_caveats(const struct comparison *comparison)
{
    string_list caveats = { 0 };
    warn_of_units(comparison, &caveats);
    warn_of_drift(comparison, &caveats);
    warn_of_waiting(comparison, &caveats);
    warn_of_recorders(comparison, &caveats);
    warn_of_few_samples(comparison, &caveats);
    warn_of_source(comparison, &caveats);
    pass_on_caveats(comparison, &caveats);
    return caveats;
}
