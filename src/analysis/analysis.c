#include "analysis/analysis.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/breakdown.h"
#include "analysis/tally.h"

struct scope default_scope(const struct profile *profile)
{
    return (struct scope){ .metric = profile->recording.default_metric, .bucket = NO_BUCKET };
}

static metric_id metric_of_bars(const struct profile *profile, metric_id chosen)
{
    const struct metric *metric = &profile->metrics.items[chosen];
    bool is_estimate = metric->role == ROLE_GPU_TIME && metric->frames.count; /* made from time */
    if (!roles[metric->role].takes_maximum && !is_estimate)
        return chosen;
    metric_id time = profile_metric_with_role(profile, ROLE_TIME);
    metric_id allocated = profile_metric_with_role(profile, ROLE_ALLOCATED);
    if (time != NO_ID &&
        profile->metrics.items[time].frames.count + profile->metrics.items[time].samples.count > 0)
        return time;
    return allocated != NO_ID ? allocated : chosen;
}

static bool stands_for_its_role(const struct analysis *analysis, metric_id id)
{
    enum role role = analysis->profile->metrics.items[id].role;
    if (role == ROLE_OTHER)
        return false;
    if (role == analysis->metric->role)
        return id == analysis->scope.metric;
    return id == profile_metric_with_role(analysis->profile, role);
}

static void add_metric(struct analysis *analysis, metric_id id)
{
    const struct profile *profile = analysis->profile;
    struct scope scope = analysis->scope;
    bool chosen = id == scope.metric, for_role = stands_for_its_role(analysis, id);
    if (!chosen && !for_role)
        return;
    bool for_bars = id == metric_of_bars(profile, scope.metric);
    if (!for_bars && profile->metrics.items[id].role != ROLE_TIME)
        scope.bucket = NO_BUCKET; /* the bucket picks rows; their other figures stay whole */

    charge_list charges = collect_charges(analysis->run, id, scope.mine);
    struct tally *tally = tally_new(analysis->run, &scope, id, charges);
    if (chosen)
        analysis->tally = tally;
    if (for_role)
        analysis->by_role[profile->metrics.items[id].role] = tally;
    if (for_bars)
        analysis->breakdown = breakdown_new(analysis->run, &scope, id, charges);
    else
        free(charges.items);
}

static uint32_t *count_costly_lines(const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    uint32_t *counts = xcalloc(profile->files.count, sizeof *counts);
    for (line_id id = 0; id < profile->lines.count; id++) {
        bool costly = analysis->tally->lines[id].self != 0;
        for (enum role role = 0; role < ROLE_COUNT && !costly; role++)
            costly = analysis->by_role[role] && analysis->by_role[role]->lines[id].self != 0;
        counts[profile->lines.items[id].file] += costly;
    }
    return counts;
}

struct analysis *analysis_new(const struct run *run, struct scope scope)
{
    const struct profile *profile = run->profile;
    struct analysis *analysis = xcalloc(1, sizeof *analysis);
    if (scope.threads) {
        bool *copy = xcalloc(profile->threads.count, sizeof *copy);
        scope.threads = memcpy(copy, scope.threads, profile->threads.count * sizeof *copy);
    }
    analysis->run = run;
    analysis->profile = profile;
    analysis->scope = scope;
    analysis->metric = &profile->metrics.items[scope.metric];
    for (metric_id id = 0; id < profile->metrics.count; id++)
        add_metric(analysis, id);
    analysis->costly_line_counts = count_costly_lines(analysis);
    return analysis;
}

void analysis_free(struct analysis *analysis)
{
    if (!analysis)
        return;
    for (size_t role = 0; role < ROLE_COUNT; role++)
        if (analysis->by_role[role] != analysis->tally)
            tally_free(analysis->by_role[role]);
    tally_free(analysis->tally);
    breakdown_free(&analysis->breakdown);
    free(analysis->costly_line_counts);
    free((bool *)analysis->scope.threads);
    free(analysis);
}

double line_figure(const struct analysis *analysis, line_id line, enum role role)
{
    const struct tally *tally = analysis->by_role[role];
    return !tally ? NAN : line == NO_ID ? 0 : tally->lines[line].self;
}

double time_percent(const struct analysis *analysis, double amount)
{
    const struct tally *time = analysis->by_role[ROLE_TIME];
    if (!time || isnan(amount))
        return NAN;
    /* Scalene's own percentages can add up to 101; dividing by its total gives them back. */
    double stated = analysis->profile->metrics.items[time->metric].stated_total;
    return percent_of(amount,
                      analysis->by_role[ROLE_PYTHON_TIME] && stated > 0 ? stated : time->whole);
}

double line_time_percent(const struct analysis *analysis, line_id line, enum role role)
{
    return time_percent(analysis, line_figure(analysis, line, role));
}

double line_gpu_percent(const struct analysis *analysis, line_id line)
{
    const struct tally *gpu = analysis->by_role[ROLE_GPU_TIME];
    if (analysis->by_role[ROLE_GPU_PERCENT] || !gpu)
        return line_figure(analysis, line, ROLE_GPU_PERCENT);
    return line == NO_ID
               ? 0
               : percent_of(fmax(gpu->lines[line].self, gpu->lines[line].total), gpu->whole);
}
