/* Builds the tree of callers. Whole, it is as large as all the stacks laid end to end, so it grows
 * on demand: each charge climbs the top-down tree one step for each level that is opened. */
#include "calls/tree.h"

struct call_tree tree_bottom_up(const struct call_tree *upright)
{
    struct call_tree tree = tree_start(&upright->subject, upright->ranking);
    tree.upright = upright;
    memcpy(tree.wholes, upright->wholes, sizeof tree.wholes);
    memcpy(tree_node(&tree, ROOT_NODE)->cost.total, tree_node(upright, ROOT_NODE)->cost.total,
           sizeof tree.wholes);
    ARRAY_PUSH(tree.first_charges, NO_ID);
    for (uint32_t id = 0; id < upright->charges.count; id++) {
        ARRAY_PUSH(tree.charges, upright->charges.items[id]);
        ARRAY_PUSH(tree.next_charges, tree.first_charges.items[ROOT_NODE]);
        tree.first_charges.items[ROOT_NODE] = id;
    }
    return tree;
}

static void hand_up(struct call_tree *tree, node_id node, uint32_t id)
{
    struct tree_charge *charge = &tree->charges.items[id];
    if (charge->node == ROOT_NODE)
        return;
    const struct call_node *frame = tree_node(tree->upright, charge->node);
    node_id child = tree_add_child(tree, node, frame->key);
    if (child == tree->first_charges.count)
        ARRAY_PUSH(tree->first_charges, NO_ID);
    tree_node(tree, child)->cost.total[charge->side] += charge->amount;
    tree_node(tree, child)->recurs |= frame->recurs;
    charge->node = frame->parent;
    tree->next_charges.items[id] = tree->first_charges.items[child];
    tree->first_charges.items[child] = id;
}

static enum bucket leading_bucket(const struct call_tree *tree, node_id node)
{
    double sums[BUCKET_COUNT + 1] = { 0 };
    enum bucket leader = NO_BUCKET;
    for (uint32_t id = tree->first_charges.items[node]; id != NO_ID;
         id = tree->next_charges.items[id]) {
        struct tree_charge charge = tree->charges.items[id];
        sums[charge.bucket] += charge.amount;
        leader = sums[charge.bucket] > sums[leader] ? charge.bucket : leader;
    }
    return leader;
}

void tree_add_callers(struct call_tree *tree, node_id node)
{
    node_id first_new = (node_id)tree->nodes.count;
    for (uint32_t id = tree->first_charges.items[node], next; id != NO_ID; id = next) {
        next = tree->next_charges.items[id];
        hand_up(tree, node, id);
    }
    for (node_id child = first_new; child < tree->nodes.count; child++)
        tree_node(tree, child)->bucket = (uint8_t)leading_bucket(tree, child);
}
