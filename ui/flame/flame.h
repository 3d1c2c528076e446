/* A flame graph, hanging from the top: its cursor, its zoom and what of it is on the screen. */
#ifndef HOTLINE_UI_FLAME_FLAME_H
#define HOTLINE_UI_FLAME_FLAME_H

#include "calls/matches.h"
#include "ui/action.h"
#include "ui/flame/blocks.h"

/* A zeroed one is empty. */
struct flame {
    struct call_tree tree;
    struct matches matches;
    node_id cursor;
    node_id came_from; /* the deepest node of the way up, for the way back down */
    id_list zooms;     /* the last is the present one */

    block_list blocks;
    int width, height; /* as last drawn */
    uint32_t top;      /* the depth of the first row on the screen */
};

/* Forgets all that refers to the tree, which may then be replaced. */
void flame_reset(struct flame *flame);
void flame_free(struct flame *flame);

static inline node_id flame_zoom(const struct flame *flame)
{
    return flame->zooms.count ? ARRAY_LAST(flame->zooms) : ROOT_NODE;
}

/* Goes to any node, zooming in or out if it would not show. */
void flame_go_to(struct flame *flame, node_id node);
void flame_zoom_in(struct flame *flame, node_id node);
void flame_zoom_out(struct flame *flame);

/* False when the action is not a movement. */
bool flame_move(struct flame *flame, enum action action);

/* Call these before drawing. The second scrolls so that the cursor shows. */
void flame_set_width(struct flame *flame, int width);
void flame_set_height(struct flame *flame, int height);

#endif
