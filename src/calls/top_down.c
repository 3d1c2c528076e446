/* Builds the tree of calls from the outermost frames down. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/outermost.h"
#include "calls/scaffolding.h"
#include "calls/tree.h"

enum { LONGEST_CYCLE = 8, LOOKAHEAD = 16 };

struct planting {
    struct call_tree *tree;
    enum side side;
    const struct analysis *analysis;
    struct stack_map *map;
    struct scaffolding *scaffolding; /* NULL when nothing is folded */
};

static bool repeats_path(const struct call_tree *tree, node_id end, node_id earlier_end, int length)
{
    for (; length > 0; length--) {
        if (earlier_end == ROOT_NODE ||
            tree_node(tree, end)->key != tree_node(tree, earlier_end)->key)
            return false;
        end = tree_node(tree, end)->parent;
        earlier_end = tree_node(tree, earlier_end)->parent;
    }
    return true;
}

/* A call that completes a second turn of a cycle goes back to the end of the first: a, b, a and
 * then b is a, b. So each path of the tree remains a true chain of calls. NO_ID for other calls. */
static node_id end_of_first_turn(const struct call_tree *tree, node_id caller, call_key key)
{
    node_id node = caller;
    for (int period = 1; period <= LONGEST_CYCLE && node != ROOT_NODE; period++) {
        node_id parent = tree_node(tree, node)->parent;
        if (tree_node(tree, node)->key == key && repeats_path(tree, caller, parent, period - 1))
            return node;
        node = parent;
    }
    return NO_ID;
}

static bool is_foreign(const struct analysis *analysis, function_id function)
{
    return analysis->scope.mine && (function == NO_ID || !analysis->run->is_mine[function]);
}

/* Folded stacks often begin with the name of the command or the thread, as a frame of no file. */
static bool is_start(const struct call_tree *tree, node_id id)
{
    const struct call_node *node = tree_node(tree, id);
    return node->depth <= 1 && !key_path(&tree->subject, node->key);
}

/* NO_ID for a frame that is left out. */
static node_id place_frame(const struct planting *planting, stack_id stack, node_id caller)
{
    struct call_tree *tree = planting->tree;
    function_id function = planting->map->functions[stack];
    if (is_foreign(planting->analysis, function))
        return NO_ID;
    call_key key = key_of_function(&tree->subject, planting->side, function);
    if (!planting->scaffolding)
        return tree_add_child(tree, caller, key);
    if (is_scaffolding(planting->scaffolding, function, is_start(tree, caller))) {
        tree->has_folds = true;
        return NO_ID;
    }
    bool is_outermost = planting->analysis->run->stack_marks[stack] & OUTERMOST_FUNCTION;
    node_id earlier = is_outermost ? NO_ID : end_of_first_turn(tree, caller, key);
    if (earlier == NO_ID)
        return tree_add_child(tree, caller, key);
    tree_node(tree, earlier)->recurs = tree->has_folds = true;
    return earlier;
}

/* The node of a coming stack's caller, as far as that is known yet. In a large profile, waiting for
 * those to come from memory is much of the work. */
static const node_id *coming_caller(const struct planting *planting, stack_id id)
{
    const struct profile *profile = planting->analysis->profile;
    stack_id parent = id < profile->stacks.count ? profile->stacks.items[id].parent : NO_ID;
    return &planting->map->nodes[parent == NO_ID ? 0 : parent];
}

static void place_stacks(const struct planting *planting)
{
    const struct profile *profile = planting->analysis->profile;
    struct stack_map *map = planting->map;
    map->shown = ids_new(profile->stacks.count);
    map->nodes = ids_new(profile->stacks.count);
    map->functions = ids_new(profile->stacks.count);
    for (stack_id id = 0; id < profile->stacks.count; id++) /* apart, so cache misses overlap */
        map->functions[id] = stack_function(profile, id);
    for (stack_id id = 0; id < profile->stacks.count; id++) {
        if (map->totals[id] == 0)
            continue;
        __builtin_prefetch(coming_caller(planting, id + 2 * LOOKAHEAD));
        node_id coming = *coming_caller(planting, id + LOOKAHEAD);
        __builtin_prefetch(&tree_node(planting->tree, coming == NO_ID ? ROOT_NODE : coming)->key);
        stack_id parent = profile->stacks.items[id].parent;
        node_id caller = parent == NO_ID ? ROOT_NODE : map->nodes[parent];
        node_id node = place_frame(planting, id, caller);
        map->nodes[id] = node == NO_ID ? caller : node;
        map->shown[id] = node != NO_ID ? id : parent == NO_ID ? NO_ID : map->shown[parent];
    }
}

/* Scaffolding still shows where it has cost of its own. */
static node_id node_of_charge(const struct planting *planting, const struct charge *charge)
{
    struct call_tree *tree = planting->tree;
    if (charge->stack == NO_ID || is_foreign(planting->analysis, charge->function))
        return tree_add_child(tree, ROOT_NODE, NO_ID);
    node_id node = planting->map->nodes[charge->stack];
    if (planting->map->shown[charge->stack] == charge->stack)
        return node;
    return tree_add_child(tree, node,
                          key_of_function(&tree->subject, planting->side, charge->function));
}

/* The bars' charges are these already, unless the profile also has figures by line. */
static charge_list charges_in_scope(const struct analysis *analysis)
{
    const struct scope *scope = &analysis->scope;
    bool is_known = analysis->tally->from_stacks && analysis->breakdown.metric == scope->metric;
    charge_list all = is_known ? analysis->breakdown.charges
                               : collect_sample_charges(analysis->run, scope->metric, scope->mine);
    charge_list kept = { 0 };
    ARRAY_RESERVE(kept, all.count);
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].amount > 0 && scope_has_charge(scope, &all.items[i]))
            ARRAY_PUSH(kept, all.items[i]);
    if (!is_known)
        free(all.items);
    return kept;
}

static double *total_stacks(const struct profile *profile, charge_list charges)
{
    double *totals = xcalloc(profile->stacks.count, sizeof *totals);
    for (size_t i = 0; i < charges.count; i++)
        if (charges.items[i].stack != NO_ID)
            totals[charges.items[i].stack] += charges.items[i].amount;
    for (size_t id = profile->stacks.count; id-- > 0;)
        if (profile->stacks.items[id].parent != NO_ID)
            totals[profile->stacks.items[id].parent] += totals[id];
    return totals;
}

static void add_side(struct call_tree *tree, enum side side, bool folds)
{
    const struct analysis *analysis = tree->subject.analyses[side];
    struct planting planting = { tree, side, analysis, &tree->maps[side],
                                 folds ? scaffolding_new(analysis->run) : NULL };
    charge_list charges = charges_in_scope(analysis);
    planting.map->totals = total_stacks(analysis->profile, charges);
    ARRAY_RESERVE(tree->nodes, tree->nodes.count + analysis->profile->stacks.count);
    place_stacks(&planting);
    for (const struct charge *charge = charges.items; charge < charges.items + charges.count;
         charge++) {
        node_id node = node_of_charge(&planting, charge);
        tree_node(tree, node)->cost.self[side] += charge->amount;
        ARRAY_PUSH(tree->charges,
                   (struct tree_charge){ charge->amount, node, side, charge->placement.bucket });
    }
    free(charges.items);
    scaffolding_free(planting.scaffolding);
}

/* The buckets of some node's total. An only child hands its own on, so most nodes need none. */
struct mixture {
    float amounts[BUCKET_COUNT + 1];
    enum bucket leader;
};

struct mixtures {
    ARRAY(struct mixture) all;
    uint32_t *of_nodes;
};

static void mix_in(struct mixture *mixture, enum bucket bucket, float amount)
{
    mixture->amounts[bucket] += amount;
    if (mixture->amounts[bucket] > mixture->amounts[mixture->leader])
        mixture->leader = bucket;
}

static struct mixtures mix_self_costs(const struct call_tree *tree)
{
    struct mixtures mixtures = { .of_nodes = ids_new(tree->nodes.count) };
    ARRAY_RESERVE(mixtures.all, tree->charges.count);
    for (size_t i = 0; i < tree->charges.count; i++) {
        struct tree_charge charge = tree->charges.items[i];
        if (mixtures.of_nodes[charge.node] == NO_ID) {
            mixtures.of_nodes[charge.node] = (uint32_t)mixtures.all.count;
            ARRAY_PUSH(mixtures.all, (struct mixture){ .leader = NO_BUCKET });
        }
        mix_in(&mixtures.all.items[mixtures.of_nodes[charge.node]], charge.bucket,
               (float)fmin(charge.amount, FLT_MAX));
    }
    return mixtures;
}

/* Gives the node's leading bucket. */
static enum bucket hand_to_parent(struct mixtures *mixtures, node_id node, node_id parent)
{
    uint32_t own = mixtures->of_nodes[node], *parents = &mixtures->of_nodes[parent];
    if (*parents == NO_ID)
        *parents = own;
    else
        for (enum bucket bucket = 0; bucket < BUCKET_COUNT; bucket++)
            if (mixtures->all.items[own].amounts[bucket] > 0)
                mix_in(&mixtures->all.items[*parents], bucket,
                       mixtures->all.items[own].amounts[bucket]);
    return mixtures->all.items[own].leader;
}

static void add_up(struct call_tree *tree)
{
    struct mixtures mixtures = mix_self_costs(tree);
    for (node_id id = (node_id)tree->nodes.count; --id > ROOT_NODE;) {
        struct call_node *node = tree_node(tree, id);
        if (id > LOOKAHEAD) {
            __builtin_prefetch(tree_node(tree, node[-LOOKAHEAD].parent));
            __builtin_prefetch(&mixtures.of_nodes[node[-LOOKAHEAD].parent]);
        }
        if (mixtures.of_nodes[id] == NO_ID)
            continue;
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            node->cost.total[side] += node->cost.self[side];
            tree_node(tree, node->parent)->cost.total[side] += node->cost.total[side];
        }
        node->bucket = (uint8_t)hand_to_parent(&mixtures, id, node->parent);
        tree->depth = node->depth > tree->depth ? node->depth : tree->depth;
    }
    free(mixtures.all.items);
    free(mixtures.of_nodes);
}

struct call_tree tree_top_down(const struct call_subject *subject, struct ranking ranking,
                               bool folds)
{
    struct call_tree tree = tree_start(subject, ranking);
    for (enum side side = first_side(subject); side < SIDE_COUNT; side++)
        if (analysis_has_stacks(subject->analyses[side]))
            add_side(&tree, side, folds);
    add_up(&tree);

    for (enum side side = first_side(subject); side < SIDE_COUNT; side++)
        tree.wholes[side] = fmax(subject->analyses[side]->tally->whole,
                                 tree_node(&tree, ROOT_NODE)->cost.total[side]);
    return tree;
}
