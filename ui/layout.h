/* Where each pane goes, on a screen of any size. */
#ifndef HOTLINE_UI_LAYOUT_H
#define HOTLINE_UI_LAYOUT_H

#include "ui/app.h"

struct box {
    enum slot slot;
    struct rect inside;
    bool is_folded;
    bool has_top_border; /* a folded pane may share its neighbour's box */
};

/* Boxes in one column share their borders. */
struct layout {
    struct box boxes[SLOT_COUNT];
    size_t count;
};

bool has_sidebar(int width);
struct layout arrange_panes(struct app *app, struct rect body);

#endif
