/* What both Memory views have above their table: the footprint as a chart, and a line of totals. */
#ifndef HOTLINE_UI_MEMORY_FOOTPRINT_H
#define HOTLINE_UI_MEMORY_FOOTPRINT_H

#include "analysis/analysis.h"
#include "ui/pane.h"

/* What the axes reach, so that two charts can share them. */
struct chart_scale {
    double seconds, bytes;
};

extern const struct hint memory_hints[];

/* Given the lines that the whole table would take. */
int height_of_memory_view(bool has_chart, int table_height, int room);
int height_above_memory_table(bool has_chart, int table_height, int height);

bool has_footprint_chart(const struct profile *profile);
struct chart_scale footprint_scale(const struct profile *profile);

/* The first line marks the peak, and the last is the time axis, with a dot wherever `line`
 * allocated. */
void draw_footprint_chart(struct canvas canvas, const struct profile *profile,
                          struct chart_scale scale, line_id line);

void draw_memory_totals(struct canvas line, const struct analysis *analysis);

#endif
