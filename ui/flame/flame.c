#include "ui/flame/flame.h"

#include <stdlib.h>

#include "ui/canvas.h"

#define READABLE_FRACTION 0.125

void flame_reset(struct flame *flame)
{
    matches_free(&flame->matches);
    free(flame->zooms.items);
    free(flame->blocks.items);
    *flame = (struct flame){ .tree = flame->tree, .width = flame->width, .height = flame->height };
}

void flame_free(struct flame *flame)
{
    flame_reset(flame);
    tree_free(&flame->tree);
}

static const struct call_node *node_of(const struct flame *flame, node_id node)
{
    return tree_node(&flame->tree, node);
}

static const struct block *cursor_block(const struct flame *flame)
{
    return block_of_node(&flame->blocks, &flame->tree, flame->cursor);
}

static bool is_under(const struct flame *flame, node_id node, node_id ancestor)
{
    return tree_ancestor(&flame->tree, node, node_of(flame, ancestor)->depth) == ancestor;
}

static void lay_out(struct flame *flame)
{
    free(flame->blocks.items);
    flame->blocks = lay_out_blocks(&flame->tree, flame_zoom(flame), flame->width);
}

void flame_zoom_in(struct flame *flame, node_id node)
{
    while (flame->zooms.count &&
           (flame_zoom(flame) == node || !is_under(flame, node, flame_zoom(flame))))
        flame->zooms.count--;
    if (node != ROOT_NODE)
        ARRAY_PUSH(flame->zooms, node);
    lay_out(flame);
}

void flame_zoom_out(struct flame *flame)
{
    flame->zooms.count--;
    lay_out(flame);
    while (!cursor_block(flame))
        flame->cursor = node_of(flame, flame->cursor)->parent;
}

/* The outermost frame against which the cursor's is wide enough to read. */
static node_id readable_zoom(const struct flame *flame)
{
    double largest = tree_size(&flame->tree, flame->cursor) / READABLE_FRACTION;
    node_id zoom = flame->cursor;
    while (zoom != ROOT_NODE && tree_size(&flame->tree, node_of(flame, zoom)->parent) <= largest)
        zoom = node_of(flame, zoom)->parent;
    return zoom;
}

static void reveal_cursor(struct flame *flame)
{
    while (flame->zooms.count && !is_under(flame, flame->cursor, flame_zoom(flame)) &&
           !is_under(flame, flame_zoom(flame), flame->cursor))
        flame->zooms.count--;
    lay_out(flame);
    if (flame->width > 0 && !cursor_block(flame))
        flame_zoom_in(flame, readable_zoom(flame));
    if (flame->width > 0 && !cursor_block(flame))
        flame_zoom_in(flame, flame->cursor);
}

void flame_go_to(struct flame *flame, node_id node)
{
    flame->cursor = node;
    if (!is_under(flame, flame->came_from, node))
        flame->came_from = node;
    if (!cursor_block(flame))
        reveal_cursor(flame);
}

static node_id step_up(const struct flame *flame, uint32_t levels)
{
    uint32_t depth = node_of(flame, flame->cursor)->depth;
    return tree_ancestor(&flame->tree, flame->cursor, depth > levels ? depth - levels : 0);
}

/* Towards the zoomed frame, or back the way that the cursor came, or else to the widest callee. */
static node_id step_down(struct flame *flame, uint32_t levels)
{
    uint32_t depth = node_of(flame, flame->cursor)->depth + levels;
    node_id zoom = flame_zoom(flame);
    node_id node = is_under(flame, flame->came_from, zoom) ? flame->came_from : zoom;
    node = tree_ancestor(&flame->tree, node, depth);
    while (node_of(flame, node)->depth < depth) {
        node_id child = tree_first_child(&flame->tree, node);
        if (child == NO_ID || tree_size(&flame->tree, child) == 0)
            break;
        node = child;
    }
    return node;
}

/* Gathered slivers are visited one by one. */
static node_id step_sideways(const struct flame *flame, bool rightwards)
{
    const struct block *block = cursor_block(flame);
    if (!block)
        return flame->cursor;
    node_id next = node_of(flame, flame->cursor)->next_sibling;
    if (block->slivers && rightwards && next != NO_ID && tree_size(&flame->tree, next) > 0)
        return next;
    if (!rightwards && block->node != flame->cursor) {
        for (next = block->node; node_of(flame, next)->next_sibling != flame->cursor;)
            next = node_of(flame, next)->next_sibling;
        return next;
    }
    size_t at = (size_t)(block - flame->blocks.items);
    at = rightwards ? at + 1 : at - (at > 0);
    bool is_in_row = at < flame->blocks.count && flame->blocks.items[at].depth == block->depth;
    return is_in_row ? flame->blocks.items[at].node : flame->cursor;
}

bool flame_move(struct flame *flame, enum action action)
{
    uint32_t levels = action == ACTION_UP || action == ACTION_DOWN ? 1
                      : action == ACTION_FIRST || action == ACTION_LAST
                          ? flame->tree.depth
                          : (uint32_t)larger(flame->height - 1, 1);
    if (action == ACTION_UP || action == ACTION_PAGE_UP || action == ACTION_FIRST)
        flame_go_to(flame, step_up(flame, levels));
    else if (action == ACTION_DOWN || action == ACTION_PAGE_DOWN || action == ACTION_LAST)
        flame_go_to(flame, step_down(flame, levels));
    else if (action == ACTION_LEFT || action == ACTION_RIGHT)
        flame_go_to(flame, step_sideways(flame, action == ACTION_RIGHT));
    else
        return false;
    return true;
}

void flame_set_width(struct flame *flame, int width)
{
    if (width == flame->width)
        return;
    flame->width = width;
    reveal_cursor(flame);
}

void flame_set_height(struct flame *flame, int height)
{
    flame->height = larger(height, 1);
    int depth = (int)node_of(flame, flame->cursor)->depth;
    int rows = (int)ARRAY_LAST(flame->blocks).depth + 1;
    int margin = flame->height > 8 ? 2 : flame->height > 3;
    int top = smaller((int)flame->top, depth - margin);
    top = larger(top, depth + margin + 1 - flame->height);
    flame->top = (uint32_t)larger(smaller(top, rows - flame->height), 0);
}
