/* Draws one value of a table in a given width. */
#ifndef HOTLINE_UI_WIDGETS_CELL_H
#define HOTLINE_UI_WIDGETS_CELL_H

#include "tables/short_names.h"
#include "ui/canvas.h"

struct cell_size {
    int natural, least;
};

/* Without `whole_path`, a place is its file's name, or its path within a package. */
struct cell_size measure_cell(struct value value, bool whole_path);
void draw_cell(struct canvas canvas, int x, int y, int width, struct value value, bool whole_path);

#endif
