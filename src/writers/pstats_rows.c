#include "writers/pstats_rows.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/outermost.h"
#include "base/text.h"

#define NANOSECONDS 1e9

struct gathering {
    const struct profile *profile;
    const struct metric *time;
    struct pstats_rows *rows;
    uint32_t *name_of; /* for each function, and then for cost that is on none */
};

static char *valid_utf8(struct span text)
{
    struct buffer valid = { 0 };
    while (text.length)
        text_encode(&valid, text_next(&text));
    return buffer_release(&valid);
}

/* Keeping each producer's own file for built-ins lets a reader tell what recorded them. */
static const char *file_of(const struct profile *profile, const struct function *function)
{
    if (function->file != NO_ID)
        return profile_path(profile, function->file);
    if (function->module)
        return function->module;
    if (profile->recording.recorder == RECORDER_PROFILE)
        return function->kind == FUNCTION_MARKER ? "profile" : "";
    return profile->recording.recorder == RECORDER_PYINSTRUMENT ? "<built-in>" : "~";
}

static struct pstats_name name_function(const struct profile *profile, function_id id)
{
    struct function none = { .name = "<no function>", .file = NO_ID };
    const struct function *function =
        id < profile->functions.count ? &profile->functions.items[id] : &none;
    char *name = valid_utf8(span_of(function->name));
    if (function->kind == FUNCTION_BUILTIN && name[0] == '{' &&
        span_ends_with(span_of(name), "}")) {
        name[0] = '<'; /* as it was before print_stats */
        name[strlen(name) - 1] = '>';
    }
    return (struct pstats_name){ valid_utf8(span_of(file_of(profile, function))), name,
                                 function->first_line, id };
}

static int by_name(const void *left, const void *right)
{
    const struct pstats_name *a = left, *b = right;
    int order = strcmp(a->file, b->file);
    order = order ? order : ORDER(a->line, b->line);
    return order ? order : strcmp(a->name, b->name);
}

/* Functions that pstats cannot tell apart share the first of their names. */
static uint32_t *number_names(const struct profile *profile, struct pstats_rows *rows)
{
    for (function_id id = 0; id <= profile->functions.count; id++)
        ARRAY_PUSH(rows->names, name_function(profile, id));
    ARRAY_SORT(rows->names, by_name);
    uint32_t *name_of = ids_new(rows->names.count);
    for (uint32_t i = 0, first = 0; i < rows->names.count; i++) {
        if (by_name(&rows->names.items[first], &rows->names.items[i]) != 0)
            first = i;
        name_of[rows->names.items[i].function] = first;
    }
    return name_of;
}

/* Callee and caller come as functions. */
static void add_cost(const struct gathering *all, struct pstats_cost cost)
{
    cost.callee = all->name_of[cost.callee == NO_ID ? all->profile->functions.count : cost.callee];
    cost.caller = cost.caller == NO_ID ? NO_ID : all->name_of[cost.caller];
    ARRAY_PUSH(all->rows->costs, cost);
}

static void gather_flat_figures(const struct gathering *all)
{
    const struct profile *profile = all->profile;
    const struct metric *time = all->time;
    for (frame_id id = 0; id < time->frames.count; id++) {
        function_id function = profile->frames.items[id].function;
        if (time->frames.items[id] != 0)
            add_cost(all,
                     (struct pstats_cost){ function, NO_ID, NAN, time->frames.items[id], NAN });
    }
    for (function_id id = 0; id < profile->functions.count; id++) {
        struct pstats_cost cost = { id,
                                    NO_ID,
                                    figure_at(&profile->function_calls, id, NAN),
                                    NAN,
                                    figure_at(&time->function_totals, id, NAN),
                                    figure_at(&profile->function_recursions, id, 0) };
        if (!isnan(cost.calls) || !isnan(cost.total))
            add_cost(all, cost);
    }
    for (uint32_t id = 0; id < profile->edges.count; id++) {
        struct edge edge = profile->edges.items[id];
        add_cost(all, (struct pstats_cost){ edge.callee, edge.caller,
                                            figure_at(&profile->edge_calls, id, NAN),
                                            figure_at(&time->edge_selves, id, NAN),
                                            figure_at(&time->edge_totals, id, NAN),
                                            figure_at(&profile->edge_recursions, id, 0) });
    }
}

static void add_stack_cost(const struct gathering *all, stack_id stack, double self, double total)
{
    const struct profile *profile = all->profile;
    struct pstats_cost cost = { stack_function(profile, stack), NO_ID, NAN, self, total };
    add_cost(all, cost);
    stack_id parent = profile->stacks.items[stack].parent;
    cost.caller = parent == NO_ID ? NO_ID : stack_function(profile, parent);
    if (cost.caller != NO_ID)
        add_cost(all, cost);
}

/* Whole nanoseconds add up to the same sum in any order. */
static void gather_stacks(const struct gathering *all)
{
    const struct profile *profile = all->profile;
    double *selves = xcalloc(profile->stacks.count, sizeof *selves);
    double *below = xcalloc(profile->stacks.count, sizeof *below);
    uint8_t *marks = mark_outermost(profile);
    for (size_t i = 0; i < all->time->samples.count; i++) {
        double seconds = all->time->samples.items[i];
        if (profile->samples.items[i].stack != NO_ID)
            selves[profile->samples.items[i].stack] += round(seconds * NANOSECONDS);
        else if (seconds != 0)
            add_cost(all, (struct pstats_cost){ NO_ID, NO_ID, NAN, seconds, seconds });
    }
    for (stack_id id = (stack_id)profile->stacks.count; id-- > 0;) {
        double total = selves[id] + below[id];
        if (profile->stacks.items[id].parent != NO_ID)
            below[profile->stacks.items[id].parent] += total;
        if (total != 0)
            add_stack_cost(all, id, selves[id] / NANOSECONDS,
                           marks[id] & OUTERMOST_FUNCTION ? total / NANOSECONDS : 0);
    }
    for (function_id id = 0; id < profile->function_calls.count; id++)
        if (profile->function_calls.items[id] > 0)
            add_cost(all, (struct pstats_cost){ id, NO_ID, profile->function_calls.items[id] });
    free(marks);
    free(below);
    free(selves);
}

static int order_figures(double a, double b)
{
    return isnan(a) || isnan(b) ? ORDER(!isnan(a), !isnan(b)) : ORDER(a, b);
}

/* The figures too, since a sum of doubles depends on their order. */
static int by_callee_then_caller(const void *left, const void *right)
{
    const struct pstats_cost *a = left, *b = right;
    int order = ORDER(pair_key(a->callee, a->caller), pair_key(b->callee, b->caller));
    order = order ? order : order_figures(a->self, b->self);
    order = order ? order : order_figures(a->total, b->total);
    return order ? order : order_figures(a->calls, b->calls);
}

static void add_up_costs(struct pstats_rows *rows)
{
    ARRAY_SORT(rows->costs, by_callee_then_caller);
    size_t kept = 0;
    for (size_t i = 0; i < rows->costs.count; i++) {
        struct pstats_cost cost = rows->costs.items[i];
        struct pstats_cost *sum = &rows->costs.items[kept ? kept - 1 : 0];
        if (!kept || sum->callee != cost.callee || sum->caller != cost.caller) {
            rows->costs.items[kept++] = cost;
            continue;
        }
        sum->calls = role_combine(ROLE_OTHER, sum->calls, cost.calls);
        sum->recursions += cost.recursions;
        sum->self = role_combine(ROLE_TIME, sum->self, cost.self);
        sum->total = role_combine(ROLE_TIME, sum->total, cost.total);
    }
    rows->costs.count = kept;
}

static const struct metric *time_in_seconds(const struct profile *profile)
{
    const struct metric *found = NULL;
    for (metric_id id = 0; id < profile->metrics.count; id++) {
        const struct metric *metric = &profile->metrics.items[id];
        if (metric->role == ROLE_TIME && metric->unit == UNIT_SECONDS &&
            (!found || id == profile->recording.default_metric))
            found = metric;
    }
    return found;
}

bool pstats_rows_of(const struct profile *profile, struct pstats_rows *rows, struct error *err)
{
    *rows = (struct pstats_rows){ 0 };
    struct gathering all = { profile, time_in_seconds(profile), rows };
    if (!all.time)
        return fail(err, 0,
                    "pstats holds time in seconds, which this profile did not measure; "
                    "write .pb.gz instead");
    all.name_of = number_names(profile, rows);
    if (all.time->frames.count)
        gather_flat_figures(&all);
    else
        gather_stacks(&all);
    add_up_costs(rows);
    free(all.name_of);
    if (profile->functions.count == 0 || rows->costs.count == 0)
        return fail(err, 0,
                    "pstats holds time by function, and this profile has none; write "
                    ".pb.gz instead");
    return true;
}

void pstats_rows_free(struct pstats_rows *rows)
{
    for (size_t i = 0; i < rows->names.count; i++) {
        free(rows->names.items[i].file);
        free(rows->names.items[i].name);
    }
    free(rows->names.items);
    free(rows->costs.items);
}
