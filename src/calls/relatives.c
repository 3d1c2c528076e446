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

struct meeting {
    uint32_t times_on_path;
    double largest; /* node, which gives the bucket */
};

/* A walk under the function's nodes. A relative counts only where it first appears on the path. */
struct walk {
    const struct call_tree *tree;
    struct relatives *relatives;
    call_key key;
    bool *is_visited;               /* for each node */
    ARRAY(struct meeting) meetings; /* for each relative */
};

static void meet(struct walk *walk, enum relation relation, call_key key, node_id id, bool entering)
{
    const struct call_node *node = tree_node(walk->tree, id);
    struct relative *relative = relative_at(walk->relatives, relation, key);
    ARRAY_RESERVE(walk->meetings, walk->relatives->all.count);
    while (walk->meetings.count < walk->relatives->all.count)
        ARRAY_PUSH(walk->meetings, (struct meeting){ 0 });
    struct meeting *meeting = &walk->meetings.items[relative - walk->relatives->all.items];
    if (!entering) {
        meeting->times_on_path--;
        return;
    }
    bool is_outermost = meeting->times_on_path++ == 0;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        relative->cost.total[side] += is_outermost ? node->cost.total[side] : 0;
        relative->cost.self[side] += node->cost.self[side];
    }
    if (tree_size(walk->tree, id) > meeting->largest) {
        meeting->largest = tree_size(walk->tree, id);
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

static void walk_from(struct walk *walk, node_id top)
{
    for (node_id at = top, next; at != NO_ID; at = next) {
        walk->is_visited[at] = true;
        visit(walk, at, true);
        next = tree_node(walk->tree, at)->first_child;
        for (; next == NO_ID; at = tree_node(walk->tree, at)->parent) {
            visit(walk, at, false);
            if (at == top)
                return;
            next = tree_node(walk->tree, at)->next_sibling;
        }
    }
}

static void add_relatives_from_tree(struct relatives *relatives, const struct call_tree *tree,
                                    call_key key)
{
    struct walk walk = { tree, relatives, key, xcalloc(tree->nodes.count, sizeof(bool)) };
    for (node_id id = ROOT_NODE + 1; id < tree->nodes.count; id++)
        if (tree_node(tree, id)->key == key && !walk.is_visited[id])
            walk_from(&walk, id);
    free(walk.is_visited);
    free(walk.meetings.items);
}

static int compare_relatives(const void *left, const void *right)
{
    const struct relative *a = left, *b = right;
    if (a->relation != b->relation)
        return ORDER(a->relation, b->relation);
    int order = a->rank != b->rank   ? ORDER(b->rank, a->rank)
                : a->size != b->size ? ORDER(b->size, a->size)
                                     : ORDER(a->key, b->key);
    return a->relation == RELATION_CALLER ? -order : order;
}

/* By amount, or by calls where the profile has only those. */
static void set_rank(const struct call_tree *tree, struct relative *relative)
{
    double calls = fmax(fmax(relative->calls[SIDE_BASE], relative->calls[SIDE_NEW]), 0);
    double size = tree_weigh(tree, relative->cost.total);
    relative->rank = fmax(tree_rank(tree, relative->cost.total), 0);
    relative->size = isnan(size) ? calls : size;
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
        set_rank(tree, relative);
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
