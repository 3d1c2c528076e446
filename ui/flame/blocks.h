/* Lays a call tree out as rows of blocks, each as wide as its share. */
#ifndef HOTLINE_UI_FLAME_BLOCKS_H
#define HOTLINE_UI_FLAME_BLOCKS_H

#include "calls/tree.h"

struct block {
    node_id node;
    uint32_t depth;
    uint32_t slivers; /* how many siblings it gathers, from `node` on; 0 for a whole frame */
    int x, width;     /* only slivers can have no width */
};

/* By depth, and then from the left. */
typedef ARRAY(struct block) block_list;

/* `zoom` and the frames above it take the whole width. Free the items. */
block_list lay_out_blocks(struct call_tree *tree, node_id zoom, int width);

/* The index of the first block that is at least so deep. */
size_t first_block_at(const block_list *blocks, uint32_t depth);

/* The node's own block, or the one that gathers it; NULL when it has neither. */
const struct block *block_of_node(const block_list *blocks, const struct call_tree *tree,
                                  node_id node);
const struct block *block_at(const block_list *blocks, uint32_t depth, int x); /* or NULL */

#endif
