/* Callers and callees in a profile that has edges and no stacks.
 *
 * Under "only my code", what an edge carries to or from other code flows on along that code's own
 * edges, in proportion, until it reaches a function of the user's. */
#include <math.h>
#include <stdlib.h>

#include "calls/relatives.h"

enum { MOST_STEPS = 64 };

#define NEGLIGIBLE_FRACTION 1e-5

struct flow {
    struct relatives *relatives;
    const struct call_subject *subject;
    const struct analysis *analysis;
    enum side side;
    enum relation direction;
    double limit; /* the function's total, which an edge within a cycle may overstate */

    uint32_t *first_edges, *next_edges; /* chains of the edges that lead on from each function */
    double *held;                       /* by each function that is not the user's */
    id_list holders;
};

static double total_of(const struct analysis *analysis, function_id function)
{
    return figure_at(&analysis->metric->function_totals, function, NAN);
}

static double edge_total(const struct flow *flow, uint32_t edge)
{
    return figure_at(&flow->analysis->metric->edge_totals, edge, NAN);
}

static function_id far_end(const struct flow *flow, uint32_t id)
{
    struct edge edge = flow->analysis->profile->edges.items[id];
    return flow->direction == RELATION_CALLER ? edge.caller : edge.callee;
}

static void index_edges(struct flow *flow)
{
    const struct profile *profile = flow->analysis->profile;
    flow->first_edges = ids_new(profile->functions.count);
    flow->next_edges = ids_new(profile->edges.count);
    for (uint32_t id = 0; id < profile->edges.count; id++) {
        struct edge edge = profile->edges.items[id];
        function_id near = flow->direction == RELATION_CALLER ? edge.callee : edge.caller;
        flow->next_edges[id] = flow->first_edges[near];
        flow->first_edges[near] = id;
    }
}

/* NULL when the function is not the user's, and holds the amount for the next step. */
static struct relative *deliver(struct flow *flow, function_id function, double amount)
{
    if (flow->analysis->scope.mine && !flow->analysis->run->is_mine[function]) {
        if (amount > 0 && flow->held[function] == 0)
            ARRAY_PUSH(flow->holders, function);
        flow->held[function] += fmax(amount, 0);
        return NULL;
    }
    struct relative *relative = relative_at(flow->relatives, flow->direction,
                                            key_of_function(flow->subject, flow->side, function));
    double *total = &relative->cost.total[flow->side];
    *total = *total + amount > flow->limit ? flow->limit : *total + amount;
    return relative;
}

static void pass_on(struct flow *flow, function_id holder)
{
    double amount = flow->held[holder], whole = 0;
    flow->held[holder] = 0;
    for (uint32_t id = flow->first_edges[holder]; id != NO_ID; id = flow->next_edges[id])
        whole += far_end(flow, id) == holder ? 0 : fmax(edge_total(flow, id), 0);
    whole = fmax(whole, total_of(flow->analysis, holder));
    for (uint32_t id = flow->first_edges[holder]; id != NO_ID; id = flow->next_edges[id]) {
        double part = amount * (edge_total(flow, id) / whole);
        if (far_end(flow, id) == holder || !(part > fmax(flow->limit, 0) * NEGLIGIBLE_FRACTION))
            continue;
        struct relative *relative = deliver(flow, far_end(flow, id), part);
        if (relative)
            relative->is_estimate = true;
    }
}

static void follow_edges(struct flow flow, function_id function)
{
    const struct profile *profile = flow.analysis->profile;
    index_edges(&flow);
    flow.held = xcalloc(profile->functions.count, sizeof *flow.held);
    for (uint32_t id = flow.first_edges[function]; id != NO_ID; id = flow.next_edges[id]) {
        struct relative *relative = deliver(&flow, far_end(&flow, id), edge_total(&flow, id));
        if (relative)
            relative->calls[flow.side] = figure_at(&profile->edge_calls, id, NAN);
    }
    size_t passed = 0;
    for (int step = 0; step < MOST_STEPS; step++)
        for (size_t end = flow.holders.count; passed < end; passed++)
            pass_on(&flow, flow.holders.items[passed]);
    free(flow.holders.items);
    free(flow.held);
    free(flow.first_edges);
    free(flow.next_edges);
}

void add_relatives_from_edges(struct relatives *relatives, const struct call_subject *subject,
                              enum side side, call_key key)
{
    const struct analysis *analysis = subject->analyses[side];
    function_id function = function_of_key(subject, side, key);
    if (function == NO_ID)
        return;
    struct relative *itself = relative_at(relatives, RELATION_ITSELF, key);
    itself->cost.total[side] = total_of(analysis, function);
    itself->cost.self[side] = analysis->tally->functions[function].self;
    itself->calls[side] = figure_at(&analysis->profile->function_calls, function, NAN);

    struct flow flow = { relatives, subject,         analysis,
                         side,      RELATION_CALLER, itself->cost.total[side] };
    follow_edges(flow, function);
    flow.direction = RELATION_CALLEE;
    follow_edges(flow, function);
}
