#include "analysis/own_callers.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/caller_shares.h"

/* Sharing cost out is linear, but slow enough to delay every load of a larger graph than this. */
enum { MOST_EDGES_TO_SHARE = 40000 };

/* For each function, the caller that cost it most, or NO_ID. */
static function_id *find_heaviest_callers(const struct profile *profile,
                                          const struct metric *metric)
{
    function_id *callers = ids_new(profile->functions.count);
    float *weights = xcalloc(profile->functions.count, sizeof *weights);
    for (uint32_t id = 0; id < profile->edges.count; id++) {
        struct edge edge = profile->edges.items[id];
        float weight = (float)figure_at(&metric->edge_totals, id, NAN);
        if (edge.caller != edge.callee &&
            (weight > weights[edge.callee] || callers[edge.callee] == NO_ID)) {
            weights[edge.callee] = weight;
            callers[edge.callee] = edge.caller;
        }
    }
    free(weights);
    return callers;
}

/* Climbs to the first of the user's functions, and points all on the way straight at it. Links are
 * cut while climbing, so a cycle ends in NO_ID. */
static function_id climb(function_id *callers, const bool *is_mine, function_id start,
                         id_list *path)
{
    function_id at = start;
    while (at != NO_ID && !is_mine[at]) {
        ARRAY_PUSH(*path, at);
        at = callers[at];
        callers[ARRAY_LAST(*path)] = NO_ID;
    }
    while (path->count)
        callers[path->items[--path->count]] = at;
    return at;
}

static void follow_heaviest_callers(const struct run *run, metric_id metric, charge_list *charges)
{
    function_id *callers =
        find_heaviest_callers(run->profile, &run->profile->metrics.items[metric]);
    id_list path = { 0 };
    for (size_t i = 0; i < charges->count; i++) {
        struct charge *charge = &charges->items[i];
        function_id owner = climb(callers, run->is_mine, charge->function, &path);
        if (owner != NO_ID && owner != charge->function) {
            charge->function = charge->anchor = owner;
            charge->line = NO_ID;
        }
    }
    free(path.items);
    free(callers);
}

void move_charges_to_own_callers(const struct run *run, metric_id metric, charge_list *charges)
{
    size_t count = run->profile->functions.count;
    if (!memchr(run->is_mine, true, count) || !memchr(run->is_mine, false, count))
        return;
    if (run->profile->edges.count <= MOST_EDGES_TO_SHARE)
        share_charges_among_callers(run, metric, charges);
    else
        follow_heaviest_callers(run, metric, charges);
}
