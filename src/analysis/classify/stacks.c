/* Which frame speaks for a Python stack. Each stack follows from its parent, so that the work is
 * linear however deep they are. doc/rules.md states this precedence in words. */
#include <stdlib.h>

#include "analysis/classify/classification.h"
#include "analysis/classify/reasons.h"

/* Whether a native frame says more than the witness above it. */
static bool takes_over(const struct classification *classification, function_id callee,
                       function_id witness)
{
    const struct rule *new = classification->clues[callee].rule;
    const struct rule *old = classification->clues[witness].rule;
    if (old->is_users && old->strength == STRENGTH_FULL && !new->is_users)
        return new->bucket == BUCKET_IO_WAIT;
    bool is_known_symbol = old->kind == RULE_SYMBOL && old->strength == STRENGTH_FULL &&
                           !classification->clues[witness].is_bytecode;
    if (is_known_symbol && new->kind == RULE_LIBRARY && !new->is_users)
        return false; /* a known symbol covers frames that are known only by their library */
    if (is_known_symbol && old->bucket == BUCKET_NATIVE_RELEASE &&
        new->bucket == BUCKET_NATIVE_HOLD &&strcmp(new->family, old->family) == 0)
        return false; /* a library that has let go does not take the GIL back to call itself */

    switch (new->strength) {
    case STRENGTH_NONE:
        return false;
    case STRENGTH_HELPER:
        return old->strength <= STRENGTH_HELPER && (new->kind != RULE_LIBRARY || old->reason);
    case STRENGTH_INTERPRETER:
        return old->strength != STRENGTH_FULL || old->bucket != BUCKET_NATIVE_HOLD;
    case STRENGTH_UNKNOWN:
        return old->strength != STRENGTH_FULL || old->bucket == BUCKET_PYTHON_CPU;
    default:
        return true;
    }
}

/* py-spy hides take_gil, and leaves only its wait on a condition. An extension waits so when it
 * takes the GIL back, always with a time limit. A library that knows nothing of Python cannot. */
static bool is_own_wait(const struct classification *classification, function_id caller,
                        function_id wait)
{
    const struct clue *clue = &classification->clues[caller];
    if (clue->rule->is_primitive || clue->home == HOME_LIBRARY)
        return true;
    if (clue->is_bytecode || clue->home == HOME_INTERPRETER)
        return false;
    return !strstr(profile_function_name(classification->profile, wait), "timed");
}

static bool may_be_gil_wait(const struct rule *rule)
{
    return rule->bucket == BUCKET_GIL_WAIT && rule->kind == RULE_SYSTEM;
}

static struct witness first_witness(const struct classification *classification, function_id root)
{
    const struct clue *clue = &classification->clues[root];
    return (struct witness){ root, !clue->is_bytecode, clue->is_bytecode,
                             may_be_gil_wait(clue->rule) };
}

/* The root of perf's stacks is the name of the thread, and not code. */
static bool is_thread_name(const struct profile *profile, stack_id stack)
{
    const struct function *function = &profile->functions.items[stack_function(profile, stack)];
    return profile->stacks.items[stack].parent == NO_ID && function->kind == FUNCTION_NATIVE &&
           !function->module && function->file == NO_ID;
}

static struct witness next_witness(const struct classification *classification,
                                   struct witness above, stack_id parent, function_id function)
{
    const struct clue *clue = &classification->clues[function];
    enum bucket so_far = classification->clues[above.function].rule->bucket;
    if (so_far == BUCKET_IMPORT)
        return above;
    if (clue->is_bytecode || clue->rule->bucket == BUCKET_IMPORT ||
        (!above.has_caller && is_thread_name(classification->profile, parent)))
        return first_witness(classification, function);
    if (so_far == BUCKET_GIL_WAIT)
        return above;

    if (may_be_gil_wait(clue->rule)) {
        function_id caller = stack_function(classification->profile, parent);
        above.is_own_wait =
            !above.has_caller || caller == NO_ID || is_own_wait(classification, caller, function);
        above.function = function;
    } else if (takes_over(classification, function, above.function)) {
        above.function = function;
    }
    above.has_tail |= classification->profile->functions.items[function].kind != FUNCTION_MARKER;
    above.has_caller |= clue->rule->strength >= STRENGTH_INTERPRETER;
    return above;
}

struct witness *find_witnesses(const struct classification *classification)
{
    const struct profile *profile = classification->profile;
    struct witness *witnesses = xreallocarray(NULL, profile->stacks.count, sizeof *witnesses);
    for (stack_id stack = 0; stack < profile->stacks.count; stack++) {
        stack_id parent = profile->stacks.items[stack].parent;
        function_id function = stack_function(profile, stack);
        struct witness above = parent == NO_ID ? (struct witness){ NO_ID } : witnesses[parent];
        if (function == NO_ID)
            witnesses[stack] = above;
        else if (above.function == NO_ID)
            witnesses[stack] = first_witness(classification, function);
        else
            witnesses[stack] = next_witness(classification, above, parent, function);
    }
    return witnesses;
}

/* Without frame pointers perf often records only the running function. When that is memcpy or sin,
 * the best guess at its caller is the costliest frame of the costliest bucket. */
function_id find_likely_caller(const struct classification *classification)
{
    const struct profile *profile = classification->profile;
    const figures *amounts = &time_metric(profile)->samples;
    double *costs = xcalloc(profile->functions.count, sizeof *costs), held = 0, released = 0;
    function_id costliest = NO_ID;
    for (size_t i = 0; i < amounts->count; i++) {
        stack_id stack = profile->samples.items[i].stack;
        function_id function = stack == NO_ID ? NO_ID : classification->witnesses[stack].function;
        if (function == NO_ID || !(amounts->items[i] > 0))
            continue;
        const struct clue *clue = &classification->clues[function];
        if (clue->rule->bucket == BUCKET_NATIVE_RELEASE) {
            released += amounts->items[i];
            costs[function] += amounts->items[i];
            if (costliest == NO_ID || costs[function] > costs[costliest])
                costliest = function;
        } else if (clue->is_bytecode || clue->rule->strength >= STRENGTH_INTERPRETER) {
            held += clue->rule->bucket == BUCKET_IO_WAIT ? 0 : amounts->items[i];
        }
    }
    free(costs);
    return released > held ? costliest : NO_ID;
}

static struct placement largest_portion(const struct classification *classification, frame_id frame)
{
    struct portion portions[MOST_PORTIONS];
    metric_id time = profile_metric_with_role(classification->profile, ROLE_TIME);
    size_t count = divide_python_frame(classification, frame, time, portions), largest = 0;
    for (size_t i = 1; i < count; i++)
        if (portions[i].fraction > portions[largest].fraction)
            largest = i;
    return portions[largest].placement;
}

static struct placement place_stack(const struct classification *classification, stack_id stack)
{
    if (stack == NO_ID)
        return placement_by(&reasons[REASON_NO_STACK], NO_ID);
    struct witness witness = classification->witnesses[stack];
    frame_id frame = classification->profile->stacks.items[stack].frame;
    if (witness.function == NO_ID)
        return place_python_frame(classification, frame);

    const struct rule *rule = classification->clues[witness.function].rule;
    if (witness.is_own_wait)
        return placement_by(&reasons[REASON_OWN_WAIT], witness.function);
    if (!witness.has_caller && rule->strength <= STRENGTH_HELPER &&
        classification->likely_caller != NO_ID) {
        const struct rule *likely = classification->clues[classification->likely_caller].rule;
        return placement_in_family(REASON_LIKELY_CALLER, likely->family, witness.function);
    }
    if (rule->bucket == BUCKET_IMPORT || witness.has_tail ||
        witness.function != stack_function(classification->profile, stack))
        return placement_by(rule, witness.function);
    return classification->splits_time ? largest_portion(classification, frame)
                                       : place_python_frame(classification, frame);
}

static struct placement measured(enum reason reason, struct placement inferred)
{
    struct placement placement = placement_by(&reasons[reason], inferred.evidence);
    if (inferred.bucket == BUCKET_NATIVE_HOLD || inferred.bucket == BUCKET_NATIVE_RELEASE)
        placement.family = inferred.family;
    return placement;
}

/* What the recorder measured outranks what the stack suggests. */
struct placement place_python_sample(const struct classification *classification,
                                     struct sample sample)
{
    struct placement inferred = place_stack(classification, sample.stack);
    bool waits = inferred.bucket == BUCKET_IO_WAIT || inferred.bucket == BUCKET_GIL_WAIT;
    bool releases = inferred.bucket == BUCKET_NATIVE_RELEASE;
    if (sample.state == STATE_WAITS_FOR_GIL)
        return placement_by(&reasons[REASON_MEASURED_GIL_WAIT], inferred.evidence);
    if (inferred.bucket == BUCKET_IMPORT)
        return inferred;
    if (sample.state == STATE_HOLDS_GIL && waits)
        return placement_by(&reasons[REASON_BYTECODE], inferred.evidence);
    if (sample.state == STATE_HOLDS_GIL && releases)
        return measured(REASON_MEASURED_HOLD, inferred);
    if (sample.state == STATE_RUNS_WITHOUT_GIL && !waits && !releases)
        return measured(REASON_MEASURED_RELEASE, inferred);
    if (sample.state == STATE_OFF_CPU && !waits)
        return placement_by(&reasons[REASON_MEASURED_IDLE], inferred.evidence);
    return inferred;
}
