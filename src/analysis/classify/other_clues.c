/* Profiles of other languages and GPU traces, where the running function alone decides. */
#include <stdlib.h>

#include "analysis/classify/classification.h"
#include "analysis/classify/lookup.h"
#include "analysis/classify/reasons.h"

static const struct rule *gpu_rule(const struct rules *rules, const struct function *function)
{
    const struct rule *by_kind;
    switch (function->kind) {
    case FUNCTION_GPU_KERNEL:
        by_kind = &reasons[REASON_GPU_KERNEL];
        break;
    case FUNCTION_GPU_COPY:
        by_kind = &reasons[REASON_GPU_COPY];
        break;
    case FUNCTION_GPU_CALL:
        by_kind = &reasons[REASON_GPU_CALL];
        break;
    default:
        return &reasons[function->kind == FUNCTION_OPERATOR ? REASON_OPERATOR : REASON_HOST];
    }
    const struct rule *rule = rule_for_symbol(rules, SCHEME_GPU, span_of(function->name));
    if (!rule || rule->is_users)
        return rule ? rule : by_kind;
    bool waits = function->kind == FUNCTION_GPU_CALL && rule->bucket == BUCKET_SYNCHRONISATION;
    return waits || rule->bucket == by_kind->bucket ? rule : by_kind;
}

struct finder {
    const struct classification *classification;
    struct id_map path_ids; /* by the address of the interned path */
    ARRAY(const struct rule *) path_rules;
};

static const struct rule *path_rule(struct finder *finder, struct span path)
{
    if (path.length == 0)
        return NULL;
    uint32_t *id = id_map_at(&finder->path_ids, (uintptr_t)path.start);
    if (*id == NO_ID) {
        const struct rule *rule =
            rule_for_library(finder->classification->rules, SCHEME_GENERIC, path);
        *id = (uint32_t)finder->path_rules.count;
        ARRAY_PUSH(finder->path_rules,
                   !rule && is_shared_library(path) ? &reasons[REASON_SHARED_LIBRARY] : rule);
    }
    return finder->path_rules.items[*id];
}

static const struct rule *generic_rule(struct finder *finder, function_id id)
{
    const struct classification *classification = finder->classification;
    const struct function *function = &classification->profile->functions.items[id];
    const struct rule *by_name =
        rule_for_symbol(classification->rules, SCHEME_GENERIC, span_of(function->name));
    const struct rule *by_place = path_rule(finder, binary_of(function));
    if (!by_place)
        by_place =
            path_rule(finder, span_of(profile_path(classification->profile, function->file)));

    if (by_name && by_name->is_users)
        return by_name;
    if (by_place && by_place->is_users)
        return by_place;
    if (function->kind == FUNCTION_KERNEL)
        return by_name && by_name->bucket == BUCKET_WAITING ? by_name : &reasons[REASON_KERNEL];
    /* A program may have a `poll` of its own. */
    if (by_name && (by_place || !classification->is_mine[id] || function->file == NO_ID))
        return by_name;
    if (by_place)
        return by_place;
    bool is_installed = function->file != NO_ID && !classification->is_mine[id];
    return &reasons[is_installed ? REASON_INSTALLED : REASON_APPLICATION];
}

struct clue *find_other_clues(const struct classification *classification)
{
    const struct profile *profile = classification->profile;
    struct finder finder = { .classification = classification };
    struct clue *clues = xcalloc(profile->functions.count, sizeof *clues);
    for (function_id id = 0; id < profile->functions.count; id++)
        clues[id].rule = classification->scheme == SCHEME_GPU
                             ? gpu_rule(classification->rules, &profile->functions.items[id])
                             : generic_rule(&finder, id);
    id_map_free(&finder.path_ids);
    free(finder.path_rules.items);
    return clues;
}
