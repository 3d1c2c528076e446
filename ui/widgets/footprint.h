/* A run's memory: its footprint over time as a chart, and its totals in a line. */
#ifndef HOTLINE_UI_WIDGETS_FOOTPRINT_H
#define HOTLINE_UI_WIDGETS_FOOTPRINT_H

#include "analysis/analysis.h"
#include "ui/canvas.h"

/* What the axes reach, so that two charts can share them. */
struct chart_scale {
    double seconds, bytes;
};

bool has_footprint_chart(const struct profile *profile);
struct chart_scale footprint_scale(const struct profile *profile);

/* The first line marks the peak, and the last is the time axis, with a dot wherever `line`
 * allocated. */
void draw_footprint_chart(struct canvas canvas, const struct profile *profile,
                          struct chart_scale scale, line_id line);

void draw_memory_totals(struct canvas line, const struct analysis *analysis);

#endif
