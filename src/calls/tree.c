#include "calls/tree.h"

#include <math.h>
#include <stdlib.h>

struct ranking natural_ranking(const struct call_subject *subject)
{
    return (struct ranking){
        { subject_scale(subject, SIDE_BASE), subject_scale(subject, SIDE_NEW) },
        subject->comparison != NULL,
    };
}

static node_id add_node(struct call_tree *tree, node_id parent, call_key key)
{
    ARRAY_PUSH(tree->nodes, (struct call_node){
                                .key = key,
                                .parent = parent,
                                .next_sibling = NO_ID,
                                .first_child = NO_ID,
                                .depth = parent == NO_ID ? 0 : tree_node(tree, parent)->depth + 1,
                                .bucket = NO_BUCKET,
                            });
    return (node_id)tree->nodes.count - 1;
}

struct call_tree tree_start(const struct call_subject *subject, struct ranking ranking)
{
    struct call_tree tree = { .subject = *subject, .ranking = ranking };
    add_node(&tree, NO_ID, NO_ID);
    return tree;
}

node_id tree_add_child(struct call_tree *tree, node_id parent, call_key key)
{
    node_id first = tree_node(tree, parent)->first_child;
    if (first == NO_ID) {
        first = add_node(tree, parent, key);
        tree_node(tree, parent)->first_child = first;
    }
    if (tree_node(tree, first)->key == key)
        return first;
    node_id *child = id_map_at(&tree->later_children, pair_key(parent, key));
    if (*child == NO_ID) {
        *child = add_node(tree, parent, key);
        tree_node(tree, *child)->next_sibling = tree_node(tree, first)->next_sibling;
        tree_node(tree, first)->next_sibling = *child;
    }
    return *child;
}

void tree_free(struct call_tree *tree)
{
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        free(tree->maps[side].functions);
        free(tree->maps[side].totals);
        free(tree->maps[side].shown);
        free(tree->maps[side].nodes);
    }
    free(tree->nodes.items);
    free(tree->charges.items);
    free(tree->first_charges.items);
    free(tree->next_charges.items);
    id_map_free(&tree->later_children);
    *tree = (struct call_tree){ 0 };
}

double tree_weigh(const struct call_tree *tree, const double amounts[SIDE_COUNT])
{
    const double *weights = tree->ranking.weights;
    return weights[SIDE_BASE] * amounts[SIDE_BASE] + weights[SIDE_NEW] * amounts[SIDE_NEW];
}

double tree_size(const struct call_tree *tree, node_id node)
{
    return tree_weigh(tree, tree_node(tree, node)->cost.total);
}

double tree_rank(const struct call_tree *tree, const double amounts[SIDE_COUNT])
{
    const double *weights = tree->ranking.weights;
    if (!tree->ranking.by_change)
        return tree_weigh(tree, amounts);
    return fabs(weights[SIDE_NEW] * amounts[SIDE_NEW] - weights[SIDE_BASE] * amounts[SIDE_BASE]);
}

struct ranked_node {
    double rank, size;
    node_id node;
};

static int compare_ranks(const void *left, const void *right)
{
    const struct ranked_node *a = left, *b = right;
    if (a->rank != b->rank)
        return ORDER(b->rank, a->rank);
    return a->size != b->size ? ORDER(b->size, a->size) : ORDER(a->node, b->node);
}

/* Folding can leave a node that all its cost only passed through. */
static bool is_empty(const struct call_node *node)
{
    return node->cost.total[SIDE_BASE] == 0 && node->cost.total[SIDE_NEW] == 0;
}

static void rank_children(struct call_tree *tree, node_id parent)
{
    ARRAY(struct ranked_node) children = { 0 };
    node_id *link = &tree_node(tree, parent)->first_child;
    for (node_id id = *link; id != NO_ID; id = tree_node(tree, id)->next_sibling)
        if (!is_empty(tree_node(tree, id)))
            ARRAY_PUSH(children,
                       (struct ranked_node){ tree_rank(tree, tree_node(tree, id)->cost.total),
                                             tree_size(tree, id), id });
    ARRAY_SORT(children, compare_ranks);
    for (size_t i = 0; i < children.count; i++) {
        *link = children.items[i].node;
        link = &tree_node(tree, *link)->next_sibling;
    }
    *link = NO_ID;
    free(children.items);
}

node_id tree_first_child(struct call_tree *tree, node_id node)
{
    if (!tree_node(tree, node)->is_ranked) {
        if (tree->upright)
            tree_add_callers(tree, node);
        rank_children(tree, node);
        tree_node(tree, node)->is_ranked = true;
    }
    return tree_node(tree, node)->first_child;
}

node_id tree_hottest(struct call_tree *tree, node_id from)
{
    for (node_id child; (child = tree_first_child(tree, from)) != NO_ID; from = child)
        if (tree_rank(tree, tree_node(tree, child)->cost.total) <
            tree_rank(tree, tree_node(tree, from)->cost.self))
            break;
    return from;
}

node_id tree_ancestor(const struct call_tree *tree, node_id node, uint32_t depth)
{
    while (tree_node(tree, node)->depth > depth)
        node = tree_node(tree, node)->parent;
    return node;
}

void tree_save_path(const struct call_tree *tree, node_id node, id_list *path)
{
    for (path->count = 0; node != ROOT_NODE; node = tree_node(tree, node)->parent)
        ARRAY_PUSH(*path, tree_node(tree, node)->key);
}

node_id tree_follow_path(struct call_tree *tree, const id_list *path)
{
    node_id node = ROOT_NODE;
    for (size_t i = path->count; i-- > 0;) {
        node_id child = tree_first_child(tree, node);
        while (child != NO_ID && tree_node(tree, child)->key != path->items[i])
            child = tree_node(tree, child)->next_sibling;
        node = child == NO_ID ? node : child;
    }
    return node;
}
