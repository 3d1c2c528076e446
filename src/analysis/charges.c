#include "analysis/charges.h"

#include <stdlib.h>

#include "analysis/own_callers.h"

/* For each stack, the innermost one on its path whose function is flagged, or NO_ID. */
static stack_id *innermost_flagged(const struct profile *profile, const bool *function_flags)
{
    bool *frame_flags = xcalloc(profile->frames.count, sizeof *frame_flags);
    for (frame_id id = 0; id < profile->frames.count; id++) {
        function_id function = profile->frames.items[id].function;
        frame_flags[id] = function != NO_ID && function_flags[function];
    }
    stack_id *innermost = xreallocarray(NULL, profile->stacks.count, sizeof *innermost);
    for (stack_id id = 0; id < profile->stacks.count; id++) {
        struct stack stack = profile->stacks.items[id];
        stack_id above = stack.parent == NO_ID ? NO_ID : innermost[stack.parent];
        innermost[id] = frame_flags[stack.frame] ? id : above;
    }
    free(frame_flags);
    return innermost;
}

static void move_to_stack(const struct profile *profile, struct charge *charge, stack_id stack)
{
    struct frame frame = profile->frames.items[profile->stacks.items[stack].frame];
    charge->stack = stack;
    charge->function = charge->anchor = frame.function;
    charge->line = frame.line;
}

static void anchor_in_python(const struct profile *profile, charge_list charges, bool move)
{
    bool *is_python = xcalloc(profile->functions.count, sizeof *is_python);
    for (function_id id = 0; id < profile->functions.count; id++)
        is_python[id] = profile->functions.items[id].kind == FUNCTION_PYTHON;
    stack_id *anchors = innermost_flagged(profile, is_python);
    for (struct charge *charge = charges.items; charge < charges.items + charges.count; charge++) {
        stack_id anchor = charge->stack == NO_ID ? NO_ID : anchors[charge->stack];
        if (anchor != NO_ID && move)
            move_to_stack(profile, charge, anchor);
        else if (anchor != NO_ID)
            charge->anchor = stack_function(profile, anchor);
    }
    free(anchors);
    free(is_python);
}

/* Returns whether some charge found no frame of the user's. */
static bool move_to_own_frames(const struct run *run, charge_list charges)
{
    bool any_left = false;
    stack_id *owners = innermost_flagged(run->profile, run->is_mine);
    for (struct charge *charge = charges.items; charge < charges.items + charges.count; charge++) {
        if (charge->stack != NO_ID && owners[charge->stack] != NO_ID)
            move_to_stack(run->profile, charge, owners[charge->stack]);
        else
            any_left = true;
    }
    free(owners);
    return any_left;
}

static void move_up_stacks(const struct run *run, charge_list charges)
{
    if (charges.count && move_to_own_frames(run, charges))
        anchor_in_python(run->profile, charges, true);
}

charge_list collect_sample_charges(const struct run *run, metric_id metric, bool mine)
{
    const struct profile *profile = run->profile;
    const figures *amounts = &profile->metrics.items[metric].samples;
    charge_list charges = { 0 };
    ARRAY_RESERVE(charges, amounts->count);
    for (uint32_t id = 0; id < amounts->count; id++) {
        if (amounts->items[id] == 0)
            continue;
        struct sample sample = profile->samples.items[id];
        struct charge charge = {
            .amount = amounts->items[id],
            .function = NO_ID,
            .line = NO_ID,
            .stack = NO_ID,
            .thread = sample.thread,
            .anchor = NO_ID,
            .placement = classify_sample(run->classification, id),
        };
        if (sample.stack != NO_ID)
            move_to_stack(profile, &charge, sample.stack);
        ARRAY_PUSH(charges, charge);
    }
    if (mine)
        move_up_stacks(run, charges);
    else if (charges.count)
        anchor_in_python(profile, charges, false);
    return charges;
}

static charge_list collect_frame_charges(const struct run *run, metric_id metric)
{
    const struct metric *measured = &run->profile->metrics.items[metric];
    charge_list charges = { 0 };
    ARRAY_RESERVE(charges, measured->frames.count);
    for (frame_id id = 0; id < measured->frames.count; id++) {
        double amount = measured->frames.items[id];
        if (amount == 0)
            continue;
        struct frame frame = run->profile->frames.items[id];
        struct portion portions[MOST_PORTIONS];
        size_t count = classify_frame(run->classification, id, metric, portions);
        if (roles[measured->role].takes_maximum) { /* the largest part is not the largest whole */
            portions[0].fraction = 1;
            count = 1;
        }
        for (size_t i = 0; i < count; i++)
            ARRAY_PUSH(charges, (struct charge){
                                    .amount = amount * portions[i].fraction,
                                    .function = frame.function,
                                    .line = frame.line,
                                    .stack = NO_ID,
                                    .thread = NO_ID,
                                    .anchor = frame.function,
                                    .placement = portions[i].placement,
                                });
    }
    return charges;
}

void move_to_my_code(const struct run *run, metric_id metric, charge_list *charges)
{
    if (run->profile->metrics.items[metric].frames.count == 0)
        move_up_stacks(run, *charges);
    else if (run->profile->edges.count)
        move_charges_to_own_callers(run, metric, charges);
}

charge_list collect_charges(const struct run *run, metric_id metric, bool mine)
{
    if (run->profile->metrics.items[metric].frames.count == 0)
        return collect_sample_charges(run, metric, mine);
    charge_list charges = collect_frame_charges(run, metric);
    if (mine)
        move_to_my_code(run, metric, &charges);
    return charges;
}

file_id charge_file(const struct profile *profile, const struct charge *charge)
{
    if (charge->line != NO_ID)
        return profile->lines.items[charge->line].file;
    return place_of_function(profile, charge->function).file;
}
