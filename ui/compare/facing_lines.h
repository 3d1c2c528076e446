/* Draws the rows of two facing versions: next to each other, or as one column. */
#ifndef HOTLINE_UI_COMPARE_FACING_LINES_H
#define HOTLINE_UI_COMPARE_FACING_LINES_H

#include "ui/compare/facing.h"

struct facing_plan {
    unsigned figures; /* a bit for each that is shown */
    int number_width;
    int scroll;           /* sideways */
    struct regex *search; /* or NULL */
};

/* As many figures as leave room for the text, the most useful first. */
struct facing_plan plan_facing(const struct facing *facing, int width);

void draw_facing_headings(const struct facing *facing, struct facing_plan plan, struct canvas line);
void draw_facing_row(const struct facing *facing, struct facing_plan plan, size_t row,
                     struct canvas line);

/* The change beside a side's line: its own cost's, or else, if that stands out, its callees'. */
struct change facing_change(const struct facing *facing, size_t row, enum side side);

#endif
