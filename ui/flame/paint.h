/* Draws a flame graph's blocks, and says what the cursor is on. */
#ifndef HOTLINE_UI_FLAME_PAINT_H
#define HOTLINE_UI_FLAME_PAINT_H

#include "ui/canvas.h"
#include "ui/flame/flame.h"

/* How a frame is coloured and marked: by its bucket, or by how it changed. */
struct frame_look {
    enum style style;
    const char *sign; /* before the name; may be empty */
    struct short_text figure;
};

struct frame_look look_of_frame(const struct call_tree *tree, node_id id);
const char *frame_name(const struct call_tree *tree, node_id node);

void paint_blocks(const struct flame *flame, struct canvas canvas, bool focused);

/* The full name and figures, on the last lines of the canvas. Gives how many it took. */
int paint_details(const struct flame *flame, struct canvas canvas);

#endif
