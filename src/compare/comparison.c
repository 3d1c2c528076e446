#include "compare/comparison.h"

#include <math.h>
#include <stdlib.h>

#include "compare/highlights.h"
#include "compare/measure.h"

static bool measure_alike(const struct metric *a, const struct metric *b)
{
    return a->role == b->role && (a->role != ROLE_OTHER || strcmp(a->name, b->name) == 0);
}

metric_id counterpart_metric(const struct profile *profile, metric_id metric,
                             const struct profile *other)
{
    const struct metric *wanted = &profile->metrics.items[metric];
    metric_id best = NO_ID;
    int best_score = 0;
    for (metric_id id = 0; id < other->metrics.count; id++) {
        const struct metric *candidate = &other->metrics.items[id];
        int score = 1 + 4 * (candidate->unit == wanted->unit) +
                    2 * (strcmp(candidate->name, wanted->name) == 0) +
                    (id == other->recording.default_metric);
        if (measure_alike(wanted, candidate) && score > best_score) {
            best = id;
            best_score = score;
        }
    }
    return best;
}

struct scope counterpart_scope(const struct profile *profile, struct scope scope,
                               const struct profile *other)
{
    scope.metric = counterpart_metric(profile, scope.metric, other);
    if (!scope.threads)
        return scope;
    struct string_pool names = { 0 };
    for (size_t i = 0; i < profile->threads.count; i++)
        if (scope.threads[i])
            string_pool_intern(&names, span_of(profile->threads.items[i].name));
    bool *chosen = xcalloc(other->threads.count, sizeof *chosen);
    for (size_t i = 0; i < other->threads.count; i++)
        chosen[i] = string_pool_find(&names, span_of(other->threads.items[i].name)) != NO_ID;
    string_pool_free(&names);
    scope.threads = chosen;
    return scope;
}

void agree_on_metric(const struct pairing *pairing, struct scope scopes[SIDE_COUNT])
{
    for (enum side side = SIDE_COUNT; side-- > 0;) {
        enum side other = other_side(side);
        metric_id metric = counterpart_metric(pairing->sides[side].profile, scopes[side].metric,
                                              pairing->sides[other].profile);
        if (metric != NO_ID) {
            scopes[other].metric = metric;
            return;
        }
    }
}

static bool check_metrics(const struct pairing *pairing, const struct scope scopes[SIDE_COUNT],
                          struct error *err)
{
    const struct run *base = pairing->sides[SIDE_BASE].run, *now = pairing->sides[SIDE_NEW].run;
    const struct metric *old_metric = &base->profile->metrics.items[scopes[SIDE_BASE].metric];
    const struct metric *new_metric = &now->profile->metrics.items[scopes[SIDE_NEW].metric];
    return measure_alike(old_metric, new_metric) ||
           fail(err, 0,
                "cannot compare %s with %s: one measures %.80s (unit: %s) and the other %.80s "
                "(unit: %s); record both in the same way",
                base->name, now->name, old_metric->name, unit_name(old_metric->unit),
                new_metric->name, unit_name(new_metric->unit));
}

struct comparison *comparison_new(const struct pairing *pairing,
                                  const struct scope scopes[SIDE_COUNT], struct error *err)
{
    if (!check_metrics(pairing, scopes, err))
        return NULL;
    struct comparison *comparison = xcalloc(1, sizeof *comparison);
    comparison->pairing = pairing;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct analysis *analysis = comparison->analyses[side] =
            analysis_new(pairing->sides[side].run, scopes[side]);
        comparison->findings[side] = findings_new(&analysis, 1);
    }
    comparison->knows_leaks = looked_for_leaks(pairing->sides[SIDE_BASE].profile) &&
                              looked_for_leaks(pairing->sides[SIDE_NEW].profile);
    measure_changes(comparison);
    find_highlights(comparison);
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    if (!comparison)
        return;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        findings_free(comparison->findings[side]);
        analysis_free(comparison->analyses[side]);
    }
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++)
        free(comparison->changes[kind]);
    free(comparison->better.items);
    free(comparison->worse.items);
    free(comparison);
}

struct change compare_amounts(const struct comparison *comparison, double base, double now)
{
    struct change change = { { base * comparison->scales[SIDE_BASE],
                               now * comparison->scales[SIDE_NEW] } };
    change.outcome = judge_once(&comparison->noise, change.amounts);
    return change;
}

struct cost side_cost(const struct comparison *comparison, struct row_ref ref, enum side side)
{
    uint32_t id = paired_id(comparison->pairing, ref.kind, ref.row, side);
    return id == NO_ID ? (struct cost){ 0 }
                       : costs_of(comparison->analyses[side]->tally, ref.kind)[id];
}

struct change compare_totals(const struct comparison *comparison, enum row_kind kind, uint32_t row)
{
    struct row_ref ref = { kind, row };
    return compare_amounts(comparison, side_cost(comparison, ref, SIDE_BASE).total,
                           side_cost(comparison, ref, SIDE_NEW).total);
}

/* Among the lines that go the same way as the whole function or file. */
static struct place most_changed_place(const struct comparison *comparison, struct row_ref ref,
                                       enum side side, uint32_t id)
{
    const struct profile *profile = comparison->pairing->sides[side].profile;
    double direction = change_of(change_in(comparison, ref)), most = 0;
    struct place best = NO_PLACE;
    for (frame_id frame = 0; frame < profile->frames.count; frame++) {
        line_id line = profile->frames.items[frame].line;
        struct place place = place_of_frame(profile, frame);
        if (line == NO_ID || (ref.kind == ROW_FILE ? place.file : place.function) != id)
            continue;
        uint32_t row = paired_row(comparison->pairing, ROW_LINE, side, line);
        double size = change_of(comparison->changes[ROW_LINE][row]) * direction;
        if (size > most) {
            most = size;
            best = place;
        }
    }
    return best;
}

struct place landing_place(const struct comparison *comparison, struct row_ref ref, enum side side)
{
    uint32_t id = paired_id(comparison->pairing, ref.kind, ref.row, side);
    if (id == NO_ID || (ref.kind != ROW_FUNCTION && ref.kind != ROW_FILE))
        return paired_place(comparison->pairing, ref.kind, ref.row, side);
    struct place place = most_changed_place(comparison, ref, side, id);
    if (place.line)
        return place;
    return ref.kind == ROW_FILE ? hottest_place_of_file(comparison->analyses[side], id)
                                : hottest_place_of_function(comparison->analyses[side], id);
}

static bool have_like_bars(const struct comparison *comparison)
{
    return breakdown_metric(comparison->analyses[SIDE_BASE])->unit ==
           breakdown_metric(comparison->analyses[SIDE_NEW])->unit;
}

struct change compare_buckets(const struct comparison *comparison, enum bucket bucket)
{
    struct change change;
    struct noise noise = { STEADY_AS_A_ROW, .runs = { 1, 1 } };
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct analysis *analysis = comparison->analyses[side];
        change.amounts[side] =
            have_like_bars(comparison) ? analysis->breakdown.buckets[bucket] : NAN;
        noise.whole = fmax(noise.whole, analysis->breakdown.listed);
        noise.sample_weights[side] = breakdown_metric(analysis)->sample_weight;
    }
    change.outcome = judge_once(&noise, change.amounts);
    return change;
}

double bucket_bar_length(const struct comparison *comparison, enum bucket bucket, enum side side)
{
    const struct breakdown *own = &comparison->analyses[side]->breakdown;
    double whole = own->whole;
    if (have_like_bars(comparison))
        whole = fmax(whole, comparison->analyses[other_side(side)]->breakdown.whole);
    return percent_of(own->buckets[bucket], whole) / 100;
}
