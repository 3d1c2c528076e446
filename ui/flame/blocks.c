#include "ui/flame/blocks.h"

#include <math.h>
#include <stdlib.h>

#include "ui/canvas.h"

#define NARROWEST_FRAME 3.0

struct layout {
    struct call_tree *tree;
    double zoomed_size;
    int width;
    block_list blocks;
    figures starts; /* of each block, before rounding */
};

static double exact_width(const struct layout *layout, node_id node)
{
    return tree_size(layout->tree, node) / layout->zoomed_size * layout->width;
}

static void add_block(struct layout *layout, struct block block, double start)
{
    ARRAY_PUSH(layout->blocks, block);
    ARRAY_PUSH(layout->starts, start);
}

static void add_slivers(struct layout *layout, struct block parent, node_id first, double start)
{
    struct block block = { first, parent.depth + 1, 0, (int)lround(start) };
    double end = start;
    for (node_id node = first; node != NO_ID && tree_size(layout->tree, node) > 0;
         node = tree_node(layout->tree, node)->next_sibling) {
        end += exact_width(layout, node);
        block.slivers++;
    }
    int room = parent.x + parent.width - block.x;
    block.width = larger(smaller(larger((int)lround(end) - block.x, 1), room), 0);
    if (block.slivers)
        add_block(layout, block, start);
}

static void add_children(struct layout *layout, struct block parent, double start)
{
    node_id node = tree_first_child(layout->tree, parent.node);
    for (; node != NO_ID && exact_width(layout, node) >= NARROWEST_FRAME;
         node = tree_node(layout->tree, node)->next_sibling) {
        double end = start + exact_width(layout, node);
        int x = (int)lround(start), right = smaller((int)lround(end), parent.x + parent.width);
        add_block(layout, (struct block){ node, parent.depth + 1, 0, x, right - x }, start);
        start = end;
    }
    add_slivers(layout, parent, node, start);
}

block_list lay_out_blocks(struct call_tree *tree, node_id zoom, int width)
{
    struct layout layout = { tree, tree_size(tree, zoom), width };
    uint32_t zoom_depth = tree_node(tree, zoom)->depth;
    for (uint32_t depth = 0; depth <= zoom_depth; depth++)
        add_block(&layout, (struct block){ .depth = depth, .width = width }, 0);
    for (node_id node = zoom; node != NO_ID; node = tree_node(tree, node)->parent)
        layout.blocks.items[tree_node(tree, node)->depth].node = node;
    bool can_divide = layout.zoomed_size > 0 && isfinite(layout.zoomed_size);
    for (size_t i = zoom_depth; can_divide && i < layout.blocks.count; i++)
        if (!layout.blocks.items[i].slivers)
            add_children(&layout, layout.blocks.items[i], layout.starts.items[i]);
    free(layout.starts.items);
    return layout.blocks;
}

size_t first_block_at(const block_list *blocks, uint32_t depth)
{
    size_t low = 0, high = blocks->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (blocks->items[middle].depth < depth)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct block *block_of_node(const block_list *blocks, const struct call_tree *tree,
                                  node_id node)
{
    const struct call_node *wanted = tree_node(tree, node);
    for (size_t i = first_block_at(blocks, wanted->depth);
         i < blocks->count && blocks->items[i].depth == wanted->depth; i++) {
        const struct block *block = &blocks->items[i];
        if (block->node == node ||
            (block->slivers && tree_node(tree, block->node)->parent == wanted->parent))
            return block;
    }
    return NULL;
}

const struct block *block_at(const block_list *blocks, uint32_t depth, int x)
{
    for (size_t i = first_block_at(blocks, depth);
         i < blocks->count && blocks->items[i].depth == depth; i++)
        if (x >= blocks->items[i].x && x < blocks->items[i].x + blocks->items[i].width)
            return &blocks->items[i];
    return NULL;
}
