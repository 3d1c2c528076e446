#include "calls/places.h"

#include <stdlib.h>

#include "calls/call_text.h"

/* Adds up stacks by their frame, and keeps one of the heaviest frame's. */
struct poll {
    const struct analysis *analysis;
    double *sums, most;
    stack_id winner;
};

static struct poll poll_start(const struct analysis *analysis)
{
    return (struct poll){ analysis, xcalloc(analysis->profile->frames.count, sizeof(double)), 0,
                          NO_ID };
}

static void poll_add(struct poll *poll, stack_id stack, double amount)
{
    double *sum = &poll->sums[poll->analysis->profile->stacks.items[stack].frame];
    *sum += amount;
    if (*sum > poll->most) {
        poll->most = *sum;
        poll->winner = stack;
    }
}

static struct place poll_finish(struct poll *poll, function_id otherwise)
{
    free(poll->sums);
    struct place place = openable_place_of_stack(poll->analysis, poll->winner);
    return place.file != NO_ID ? place : hottest_place_of_function(poll->analysis, otherwise);
}

struct place place_of_key(const struct call_subject *subject, call_key key)
{
    struct keyed_function function = leading_function(subject, key);
    return hottest_place_of_function(function.analysis, function.id);
}

struct place place_of_node(const struct call_tree *tree, node_id node)
{
    call_key key = tree_node(tree, node)->key;
    struct keyed_function function = leading_function(&tree->subject, key);
    const struct stack_map *map = &tree->maps[function.side];
    if (key == NO_ID || tree_node(tree, node)->recurs)
        return place_of_key(&tree->subject, key);
    struct poll poll = poll_start(function.analysis);
    for (stack_id id = 0; id < function.analysis->profile->stacks.count; id++)
        if (map->nodes[id] == node && map->shown[id] == id)
            poll_add(&poll, id, map->totals[id]);
    return poll_finish(&poll, function.id);
}

static struct place place_of_call_in_text(struct keyed_function caller, const char *callee)
{
    struct place place = place_of_function(caller.analysis->profile, caller.id);
    uint32_t line = find_call_in_text(caller.analysis->run, caller.id, callee);
    return line ? (struct place){ place.file, line, caller.id }
                : hottest_place_of_function(caller.analysis, caller.id);
}

struct place place_of_call(const struct call_tree *tree, call_key caller, call_key callee)
{
    struct keyed_function function = leading_function(&tree->subject, caller);
    const struct profile *profile = function.analysis->profile;
    const struct stack_map *map = &tree->maps[function.side];
    if (caller == NO_ID)
        return NO_PLACE;
    if (!map->nodes)
        return place_of_call_in_text(function, key_name(&tree->subject, callee));
    function_id called = function_of_key(&tree->subject, function.side, callee);
    struct poll poll = poll_start(function.analysis);
    for (stack_id id = 0; id < profile->stacks.count; id++) {
        stack_id parent = profile->stacks.items[id].parent;
        if (map->functions[id] != called || parent == NO_ID)
            continue;
        stack_id site = map->shown[parent];
        if (site != NO_ID && map->functions[site] == function.id)
            poll_add(&poll, site, map->totals[id]);
    }
    return poll_finish(&poll, function.id);
}

static node_id find_node_at(const struct call_tree *tree, call_key key, enum side side,
                            struct place place)
{
    const struct profile *profile = tree->subject.analyses[side]->profile;
    const struct stack_map *map = &tree->maps[side];
    function_id function = function_of_key(&tree->subject, side, key);
    line_id line = profile_find_line(profile, place.file, place.line);
    node_id found = NO_ID;
    double most = 0;
    for (stack_id id = 0; line != NO_ID && id < profile->stacks.count; id++) {
        if (map->functions[id] == function && map->shown[id] == id &&
            profile->frames.items[profile->stacks.items[id].frame].line == line &&
            map->totals[id] > most && tree_size(tree, map->nodes[id]) > 0) {
            most = map->totals[id];
            found = map->nodes[id];
        }
    }
    return found;
}

node_id find_node(const struct call_tree *tree, call_key key, enum side side, struct place place)
{
    node_id found = find_node_at(tree, key, side, place);
    if (found != NO_ID || key == NO_ID)
        return found;
    double most = 0;
    for (node_id id = 0; id < tree->nodes.count; id++) {
        if (tree_node(tree, id)->key == key && tree_size(tree, id) > most) {
            most = tree_size(tree, id);
            found = id;
        }
    }
    return found;
}
