/* Places a sample of a Python profile, by its stack's witness and by what the recorder measured. */
#include <stdlib.h>

#include "analysis/classify/classification.h"
#include "analysis/classify/reasons.h"

/* Without frame pointers perf often records only the running function. When that is memcpy or sin,
 * the best guess at its caller is the library that outweighs all the rest. */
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
