#include "compare/measure.h"

#include <math.h>
#include <stdlib.h>

#define SMALLEST_PEAK_CHANGE MEGABYTE

enum { MEASURED_KINDS = ROW_LEAK };

/* Sums over each side's runs, which become means and their scatter. */
struct series {
    double sums[SIDE_COUNT], squares[SIDE_COUNT];
};

struct readings {
    struct comparison *comparison;
    struct series *rows[MEASURED_KINDS]; /* only with repeats; one run needs no spread */
    struct series total, peak;
};

static double run_count(const struct comparison *comparison, enum side side)
{
    return (double)run_set_size(&comparison->pairing->sides[side]);
}

/* As a report gives it: what the rows add up to, unless there are only operations or counters. */
static double total_of(const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    return profile->frames.count || profile->samples.count ? analysis->tally->listed
                                                           : analysis->tally->whole;
}

static double amount_of(const struct analysis *analysis, enum row_kind kind, uint32_t id)
{
    if (kind == ROW_OPERATION)
        return analysis->profile->operations.items[id].total;
    if (kind == ROW_COUNTER)
        return analysis->profile->counters.items[id].count;
    return costs_of(analysis->tally, kind)[id].self;
}

static double scale_of(const struct comparison *comparison, enum row_kind kind, enum side side)
{
    return kind == ROW_OPERATION || kind == ROW_COUNTER ? 1 : comparison->scales[side];
}

static void add_reading(struct series *series, enum side side, double amount)
{
    series->sums[side] += amount;
    series->squares[side] += amount * amount;
}

static const uint32_t *ids_in_mean(const struct translation *ids, enum row_kind kind)
{
    const uint32_t *const by_kind[] = {
        [ROW_FUNCTION] = ids->functions,   [ROW_LINE] = ids->lines,       [ROW_FILE] = ids->files,
        [ROW_OPERATION] = ids->operations, [ROW_COUNTER] = ids->counters,
    };
    return by_kind[kind];
}

/* A run's amounts by the side's own ids, several of which may be one in the mean. */
static double *read_amounts(const struct analysis *analysis, enum row_kind kind,
                            const struct translation *ids, size_t count)
{
    double *amounts = xcalloc(count, sizeof *amounts);
    for (uint32_t id = 0; id < count_things(analysis->profile, kind); id++)
        amounts[ids ? ids_in_mean(ids, kind)[id] : id] += amount_of(analysis, kind, id);
    return amounts;
}

/* `ids` is NULL for a side's only run. */
static void read_run(struct readings *readings, enum side side, const struct analysis *analysis,
                     const struct translation *ids)
{
    struct comparison *comparison = readings->comparison;
    add_reading(&readings->total, side, total_of(analysis));
    add_reading(&readings->peak, side, analysis->profile->recording.peak_memory);
    for (enum row_kind kind = 0; kind < (enum row_kind)MEASURED_KINDS; kind++) {
        size_t count = count_things(comparison->pairing->sides[side].profile, kind);
        double *amounts = read_amounts(analysis, kind, ids, count);
        for (uint32_t id = 0; id < count; id++) {
            uint32_t row = paired_row(comparison->pairing, kind, side, id);
            double amount = amounts[id] * scale_of(comparison, kind, side);
            if (readings->rows[kind])
                add_reading(&readings->rows[kind][row], side, amount);
            else
                comparison->changes[kind][row].amounts[side] = amount;
        }
        free(amounts);
    }
}

static void read_side(struct readings *readings, enum side side)
{
    const struct run_set *set = &readings->comparison->pairing->sides[side];
    const struct analysis *whole = readings->comparison->analyses[side];
    if (set->repeats.count == 0)
        read_run(readings, side, whole, NULL);
    for (size_t i = 0; i < set->repeats.count; i++) {
        const struct repeat *repeat = &set->repeats.items[i];
        struct scope scope = counterpart_scope(set->profile, whole->scope, repeat->run->profile);
        struct analysis *analysis = scope.metric == NO_ID ? NULL : analysis_new(repeat->run, scope);
        if (analysis)
            read_run(readings, side, analysis, &repeat->ids);
        analysis_free(analysis);
        free((bool *)scope.threads);
    }
}

static struct change mean_of_series(const struct comparison *comparison, struct series series)
{
    return (struct change){ { series.sums[SIDE_BASE] / run_count(comparison, SIDE_BASE),
                              series.sums[SIDE_NEW] / run_count(comparison, SIDE_NEW) } };
}

/* `series` is only looked at with repeats. */
static enum outcome judge(const struct noise *noise, const double amounts[SIDE_COUNT],
                          const struct series *series)
{
    if (!series || !has_repeats(noise))
        return judge_once(noise, amounts);
    double scatter[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++)
        scatter[side] = fmax(series->squares[side] - series->sums[side] * amounts[side], 0);
    return judge_repeats(noise, amounts, scatter);
}

static void choose_unit(struct comparison *comparison)
{
    enum unit unit = comparison->analyses[SIDE_NEW]->metric->unit;
    comparison->of_shares = comparison->analyses[SIDE_BASE]->metric->unit != unit;
    comparison->unit = comparison->of_shares ? UNIT_PERCENT : unit;
    comparison->noise.steadiness =
        unit == UNIT_COUNT && comparison->analyses[SIDE_NEW]->profile->counters.count
            ? STEADY_AS_A_COUNT
            : STEADY_AS_A_ROW;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct analysis *analysis = comparison->analyses[side];
        double total = total_of(analysis), runs = run_count(comparison, side);
        double scale = comparison->scales[side] = comparison->of_shares ? percent_of(1, total) : 1;
        comparison->noise.whole = fmax(comparison->noise.whole, total * scale);
        comparison->noise.sample_weights[side] = analysis->metric->sample_weight * runs * scale;
        comparison->noise.runs[side] = runs;
    }
}

static struct noise unsampled_noise(const struct comparison *comparison, enum steadiness steadiness)
{
    return (struct noise){
        .steadiness = steadiness,
        .runs = { run_count(comparison, SIDE_BASE), run_count(comparison, SIDE_NEW) },
    };
}

const struct counter *counter_of_row(const struct pairing *pairing, uint32_t row)
{
    enum side side = leading_side(pairing, ROW_COUNTER, row);
    return &pairing->sides[side]
                .profile->counters.items[paired_id(pairing, ROW_COUNTER, row, side)];
}

/* Each group of counters is a table of its own. The other kinds have one group. */
static size_t group_of(const struct comparison *comparison, enum row_kind kind, uint32_t row)
{
    return kind == ROW_COUNTER ? counter_of_row(comparison->pairing, row)->group : 0;
}

static struct noise noise_of_group(const struct comparison *comparison, enum row_kind kind,
                                   size_t group)
{
    const struct change *changes = comparison->changes[kind];
    size_t count = comparison_row_count(comparison, kind);
    struct noise noise = comparison->noise;
    if (kind == ROW_OPERATION || kind == ROW_COUNTER) {
        noise =
            unsampled_noise(comparison, kind == ROW_COUNTER ? STEADY_AS_A_COUNT : STEADY_AS_A_ROW);
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            double sum = 0;
            for (uint32_t row = 0; row < count; row++)
                sum += group_of(comparison, kind, row) == group ? changes[row].amounts[side] : 0;
            noise.whole = fmax(noise.whole, sum);
        }
    }
    noise.rows_tested = 0;
    for (uint32_t row = 0; has_repeats(&noise) && row < count; row++)
        noise.rows_tested += group_of(comparison, kind, row) == group &&
                             is_worth_testing(&noise, changes[row].amounts);
    return noise;
}

/* A name that a full list leaves out is unknown: anything up to that list's last count. */
static void allow_for_unlisted(const struct comparison *comparison, const struct noise *noise,
                               uint32_t row)
{
    const struct counter *counter = counter_of_row(comparison->pairing, row);
    struct change *change = &comparison->changes[ROW_COUNTER][row];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct run_set *set = &comparison->pairing->sides[side];
        double most = set->profile->counter_summaries[counter->group].unlisted_at_most;
        if (most == 0 || paired_id(comparison->pairing, ROW_COUNTER, row, side) != NO_ID)
            continue;
        change->amounts[side] = fmin(most, change->amounts[other_side(side)]);
        enum outcome at_least = judge_once(noise, change->amounts);
        change->outcome = is_flagged(at_least) ? at_least : OUTCOME_UNKNOWN;
        change->amounts[side] = NAN;
    }
    if (counter->group == COUNTERS_RETURNS && strcmp(counter->name, "slow") != 0 &&
        is_flagged(change->outcome))
        change->outcome = OUTCOME_UNKNOWN;
}

static void judge_rows(struct readings *readings, enum row_kind kind)
{
    struct comparison *comparison = readings->comparison;
    const struct series *series = readings->rows[kind];
    struct change *changes = comparison->changes[kind];
    size_t count = comparison_row_count(comparison, kind);
    for (size_t row = 0; series && row < count; row++)
        changes[row] = mean_of_series(comparison, series[row]);

    struct noise noises[COUNTER_GROUP_COUNT];
    for (size_t group = 0; group < (kind == ROW_COUNTER ? COUNTER_GROUP_COUNT : 1); group++)
        noises[group] = noise_of_group(comparison, kind, group);
    for (uint32_t row = 0; row < count; row++) {
        const struct noise *noise = &noises[group_of(comparison, kind, row)];
        changes[row].outcome = judge(noise, changes[row].amounts, series ? &series[row] : NULL);
        if (kind == ROW_COUNTER)
            allow_for_unlisted(comparison, noise, row);
        comparison->largest_changes[kind] =
            fmax(comparison->largest_changes[kind], fabs(change_of(changes[row])));
    }
    if (kind == ROW_FUNCTION || comparison->noise.rows_tested == 0)
        comparison->noise.rows_tested = noises[0].rows_tested;
}

/* Whether the rows that stand out make up at least half of the total's change. */
static bool is_explained(const struct comparison *comparison, enum row_kind kind)
{
    double flagged = 0, change = change_of(comparison->total);
    for (size_t row = 0; row < comparison_row_count(comparison, kind); row++)
        if (is_flagged(comparison->changes[kind][row].outcome))
            flagged += change_of(comparison->changes[kind][row]);
    return flagged * change > 0 && fabs(flagged) >= fabs(change) / 2;
}

static void judge_totals(struct readings *readings)
{
    struct comparison *comparison = readings->comparison;
    struct change *total = &comparison->total, *peak = &comparison->peak_memory;
    *total = mean_of_series(comparison, readings->total);
    struct noise noise = comparison->noise;
    noise.rows_tested = 1;
    /* A stated total was timed by a clock. Samples only divide it, and add no error to it. */
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (!isnan(comparison->analyses[side]->metric->stated_total) &&
            !comparison->analyses[side]->scope.threads)
            noise.sample_weights[side] = 0;
    if (noise.steadiness == STEADY_AS_A_ROW &&
        (is_explained(comparison, ROW_FUNCTION) || is_explained(comparison, ROW_OPERATION)))
        noise.steadiness = STEADY_AS_A_PEAK;
    total->outcome =
        comparison->of_shares ? OUTCOME_UNKNOWN : judge(&noise, total->amounts, &readings->total);

    *peak = mean_of_series(comparison, readings->peak);
    noise = unsampled_noise(comparison, STEADY_AS_A_PEAK);
    noise.whole = fmax(peak->amounts[SIDE_BASE], peak->amounts[SIDE_NEW]);
    peak->outcome = fabs(change_of(*peak)) < SMALLEST_PEAK_CHANGE
                        ? OUTCOME_NOISE
                        : judge(&noise, peak->amounts, &readings->peak);
}

void measure_changes(struct comparison *comparison)
{
    choose_unit(comparison);
    struct readings readings = { comparison };
    for (enum row_kind kind = 0; kind < (enum row_kind)MEASURED_KINDS; kind++) {
        size_t count = comparison_row_count(comparison, kind);
        comparison->changes[kind] = xcalloc(count, sizeof(struct change));
        if (has_repeats(&comparison->noise))
            readings.rows[kind] = xcalloc(count, sizeof(struct series));
    }
    read_side(&readings, SIDE_BASE);
    read_side(&readings, SIDE_NEW);
    for (enum row_kind kind = 0; kind < (enum row_kind)MEASURED_KINDS; kind++) {
        judge_rows(&readings, kind);
        free(readings.rows[kind]);
    }
    judge_totals(&readings);
}
