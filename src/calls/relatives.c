#include "calls/relatives.h"

#include <math.h>
#include <stdlib.h>

struct relative *relative_at(struct relatives *relatives, enum relation relation, call_key key)
{
    uint32_t *index = id_map_at(&relatives->index, pair_key(relation, key));
    if (*index == NO_ID) {
        *index = (uint32_t)relatives->all.count;
        double self = relation == RELATION_ITSELF ? 0 : NAN;
        ARRAY_PUSH(relatives->all, (struct relative){ .key = key,
                                                      .relation = relation,
                                                      .cost.self = { self, self },
                                                      .calls = { NAN, NAN },
                                                      .bucket = NO_BUCKET });
    }
    return &relatives->all.items[*index];
}

/* A walk through the tree. A relative counts only where it first appears on the path. */
struct walk {
    const struct call_tree *tree;
    struct relatives *relatives;
    call_key key;
    id_list on_path; /* for each relative, how many times it is */
};

static void meet(struct walk *walk, enum relation relation, call_key key, node_id id, bool entering)
{
    const struct call_node *node = tree_node(walk->tree, id);
    struct relative *relative = relative_at(walk->relatives, relation, key);
    while (walk->on_path.count < walk->relatives->all.count)
        ARRAY_PUSH(walk->on_path, 0);
    uint32_t *times = &walk->on_path.items[relative - walk->relatives->all.items];
    *times = entering ? *times + 1 : *times - 1;
    if (!entering)
        return;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        relative->cost.total[side] += *times == 1 ? node->cost.total[side] : 0;
        relative->cost.self[side] += node->cost.self[side];
    }
    if (tree_size(walk->tree, id) > relative->rank) {
        relative->rank = tree_size(walk->tree, id);
        relative->bucket = node->bucket;
    }
}

static void visit(struct walk *walk, node_id id, bool entering)
{
    const struct call_node *node = tree_node(walk->tree, id);
    call_key caller = tree_node(walk->tree, node->parent)->key;
    if (node->key == walk->key)
        meet(walk, RELATION_ITSELF, node->key, id, entering);
    if (node->parent == ROOT_NODE)
        return;
    if (node->key == walk->key)
        meet(walk, RELATION_CALLER, caller, id, entering);
    if (caller == walk->key)
        meet(walk, RELATION_CALLEE, node->key, id, entering);
}

static void add_relatives_from_tree(struct relatives *relatives, const struct call_tree *tree,
                                    call_key key)
{
    struct walk walk = { tree, relatives, key };
    for (node_id at = tree_node(tree, ROOT_NODE)->first_child, next; at != NO_ID; at = next) {
        visit(&walk, at, true);
        next = tree_node(tree, at)->first_child;
        for (; next == NO_ID && at != ROOT_NODE; at = tree_node(tree, at)->parent) {
            visit(&walk, at, false);
            next = tree_node(tree, at)->next_sibling;
        }
    }
    free(walk.on_path.items);
}

static int compare_relatives(const void *left, const void *right)
{
    const struct relative *a = left, *b = right;
    if (a->relation != b->relation)
        return ORDER(a->relation, b->relation);
    int order = a->rank != b->rank ? ORDER(b->rank, a->rank) : ORDER(a->key, b->key);
    return a->relation == RELATION_CALLER ? -order : order;
}

/* By amount, or by calls where the profile has only those. */
static double rank_of(const struct call_tree *tree, const struct relative *relative)
{
    double size = tree_weigh(tree, relative->cost.total);
    return isnan(size) ? fmax(fmax(relative->calls[SIDE_BASE], relative->calls[SIDE_NEW]), 0)
                       : size;
}

struct relatives find_relatives(const struct call_tree *tree, call_key key)
{
    const struct call_subject *subject = &tree->subject;
    struct relatives relatives = { 0 };
    relative_at(&relatives, RELATION_ITSELF, key);
    add_relatives_from_tree(&relatives, tree, key);
    for (enum side side = first_side(subject); side < SIDE_COUNT; side++)
        if (!tree->maps[side].nodes)
            add_relatives_from_edges(&relatives, subject, side, key);

    for (size_t i = 0; i < relatives.all.count; i++) {
        struct relative *relative = &relatives.all.items[i];
        relative->rank = rank_of(tree, relative);
        relative->recurs =
            id_map_get(&relatives.index, pair_key(RELATION_CALLER, relative->key)) != NO_ID &&
            id_map_get(&relatives.index, pair_key(RELATION_CALLEE, relative->key)) != NO_ID;
    }
    ARRAY_SORT(relatives.all, compare_relatives);
    return relatives;
}

void relatives_free(struct relatives *relatives)
{
    free(relatives->all.items);
    id_map_free(&relatives->index);
    *relatives = (struct relatives){ 0 };
}
