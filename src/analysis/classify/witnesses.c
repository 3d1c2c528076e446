/* Which frame speaks for a Python stack. Each stack follows from its parent, so that the work is
 * linear however deep they are. doc/rules.md states this precedence in words. */
#include "analysis/classify/classification.h"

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
        if (stack + LOOK_AHEAD < profile->stacks.count)
            __builtin_prefetch(
                &profile->frames.items[profile->stacks.items[stack + LOOK_AHEAD].frame]);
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
