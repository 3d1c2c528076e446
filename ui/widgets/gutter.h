/* The figures beside each line of source, with its number. */
#ifndef HOTLINE_UI_WIDGETS_GUTTER_H
#define HOTLINE_UI_WIDGETS_GUTTER_H

#include "ui/widgets/code.h"

struct gutter {
    unsigned columns; /* a bit for each that is shown */
    int number_width;
    int width; /* the text starts here */
};

/* As many figures as fit in `room`, the most useful first. */
struct gutter plan_gutter(const struct code *code, int room);

void draw_gutter_headings(struct gutter gutter, const struct code *code, struct canvas line);
void draw_gutter(struct gutter gutter, const struct code *code, uint32_t number,
                 struct canvas line);

/* Shows where the cursor is, in a pane without the focus. */
void mark_line_number(struct gutter gutter, struct canvas line);

/* What the gutter may have no room to say about one line. */
void describe_line(const struct code *code, uint32_t number, struct buffer *out);

#endif
