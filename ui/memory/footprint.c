#include "ui/memory/footprint.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/timeline.h"
#include "ui/widgets/bar.h"
#include "ui/widgets/cell.h"

enum { AXIS_WIDTH = 9, LEAST_CHART_HEIGHT = 4, TALLEST_CHART = 10, TABLE_KEPT_HEIGHT = 4 };

const struct hint memory_hints[] = {
    { ACTION_ENTER, "source" },
    { ACTION_EDIT, "edit" },
    { ACTION_NEXT_FORM, "held or allocated" },
    { ACTION_FIND, "filter" },
    { 0 },
};

int height_of_memory_view(bool has_chart, int table_height, int room)
{
    return smaller((has_chart ? TALLEST_CHART : 0) + 1 + table_height,
                   room * (has_chart ? 7 : 5) / 10);
}

int height_above_memory_table(bool has_chart, int table_height, int height)
{
    table_height = smaller(table_height, larger(height / 2, TABLE_KEPT_HEIGHT));
    int chart_height = smaller(height - 1 - table_height, TALLEST_CHART);
    return (has_chart && chart_height >= LEAST_CHART_HEIGHT ? chart_height : 0) +
           (height > TABLE_KEPT_HEIGHT);
}

bool has_footprint_chart(const struct profile *profile)
{
    return timeline_of(profile, NO_ID).count > 1;
}

struct chart_scale footprint_scale(const struct profile *profile)
{
    struct timeline timeline = timeline_of(profile, NO_ID);
    struct chart_scale scale = { timeline_span(profile), fmax(profile->recording.peak_memory, 0) };
    for (size_t i = 0; i < timeline.count; i++)
        scale.bytes = fmax(scale.bytes, timeline.points[i].bytes);
    return scale;
}

static void draw_levels(struct canvas plot, const double *levels, double top)
{
    for (int x = 0; x < plot.width; x++) {
        double fraction = fmin(fmax(percent_of(levels[x], top) / 100, 0), 1);
        int eighths = (int)ceil(fraction * plot.height * CHART_LEVELS);
        for (int y = 0; y < plot.height; y++)
            canvas_text(plot, x, plot.height - 1 - y, STYLE_MEMORY,
                        level_glyph(eighths - y * CHART_LEVELS));
    }
}

static void mark_peak(struct canvas line, const struct profile *profile, const double *levels)
{
    int x = 0;
    for (int at = 0; at < line.width; at++)
        x = levels[at] > levels[x] ? at : x;
    struct place place = place_of_line(profile, profile->recording.peak_memory_line);
    struct buffer label = { 0 };
    buffer_printf(&label, "peak %s",
                  format_amount(footprint_scale(profile).bytes, UNIT_BYTES).text);
    size_t without_place = label.length;
    if (place.file != NO_ID)
        buffer_printf(&label, " at %s:%u", short_path(profile_path(profile, place.file)),
                      place.line);
    if (width_of(buffer_text(&label)) > larger(x - 1, line.width - x - 2))
        buffer_truncate(&label, without_place);
    int width = width_of(buffer_text(&label));
    canvas_text(line, x, 0, STYLE_HIGH, "▼");
    if (x > line.width / 2)
        canvas_fit(line, larger(x - 1 - width, 0), 0, x - 1, STYLE_STRONG, buffer_text(&label));
    else
        canvas_fit(line, x + 2, 0, line.width - x - 2, STYLE_STRONG, buffer_text(&label));
    buffer_free(&label);
}

static void draw_time_axis(struct canvas axis, double seconds, const double *line_levels)
{
    int start = canvas_text(axis, 0, 0, STYLE_QUIET, "0 ");
    int end =
        canvas_right(axis, axis.width, 0, STYLE_QUIET, format_amount(seconds, UNIT_SECONDS).text) -
        1;
    for (int x = start; x < end; x++)
        canvas_text(axis, x, 0, line_levels[x] > 0 ? STYLE_KEY : STYLE_BORDER,
                    line_levels[x] > 0 ? "●" : "─");
}

void draw_footprint_chart(struct canvas canvas, const struct profile *profile,
                          struct chart_scale scale, line_id line)
{
    struct canvas plot =
        canvas_part(canvas, AXIS_WIDTH, 1, canvas.width - AXIS_WIDTH - 1, canvas.height - 2);
    if (plot.width < 1 || canvas.height < LEAST_CHART_HEIGHT)
        return;
    size_t width = (size_t)plot.width;
    double *levels = xcalloc(width, sizeof *levels);
    timeline_levels(timeline_of(profile, NO_ID), scale.seconds, true, levels, width);
    draw_levels(plot, levels, scale.bytes);
    mark_peak(canvas_part(canvas, AXIS_WIDTH, 0, plot.width, 1), profile, levels);

    timeline_levels(line == NO_ID ? (struct timeline){ 0 } : timeline_of(profile, line),
                    scale.seconds, false, levels, width);
    draw_time_axis(canvas_part(canvas, AXIS_WIDTH, canvas.height - 1, plot.width, 1), scale.seconds,
                   levels);
    free(levels);

    for (int y = 1; y <= plot.height; y++)
        canvas_text(canvas, AXIS_WIDTH - 1, y, STYLE_BORDER, y == 1 ? "┤" : "│");
    canvas_right(canvas, AXIS_WIDTH - 1, 1, STYLE_QUIET,
                 format_amount(scale.bytes, UNIT_BYTES).text);
    canvas_text(canvas, AXIS_WIDTH - 1, canvas.height - 1, STYLE_BORDER, "╰");
}

static int draw_total(struct canvas line, int x, const char *label, double figure, enum unit unit)
{
    struct short_text amount =
        unit == UNIT_PERCENT ? format_in_words(figure, unit) : format_amount(figure, unit);
    if (isnan(figure) || x + width_of(label) + 1 + width_of(amount.text) >= line.width)
        return x;
    return canvas_text(line, canvas_text(line, x, 0, STYLE_QUIET, label) + 1, 0, STYLE_STRONG,
                       amount.text) +
           2;
}

static double listed(const struct analysis *analysis, enum role role)
{
    return analysis->by_role[role] ? analysis->by_role[role]->listed : NAN;
}

void draw_memory_totals(struct canvas line, const struct analysis *analysis)
{
    double allocated = listed(analysis, ROLE_ALLOCATED);
    double python =
        allocated > 0 ? percent_of(listed(analysis, ROLE_PYTHON_ALLOCATED), allocated) : NAN;
    int x = draw_total(line, 1, "In use", listed(analysis, ROLE_LIVE_MEMORY), UNIT_BYTES);
    x = draw_total(line, x, "Allocated", allocated, UNIT_BYTES);
    x = draw_total(line, x, "Python", python, UNIT_PERCENT);
    x = draw_total(line, x, "Native", 100 - python, UNIT_PERCENT);
    x = draw_total(line, x, "GPU", listed(analysis, ROLE_GPU_MEMORY), UNIT_BYTES);
    x = draw_total(line, x, "Copied", listed(analysis, ROLE_COPIED), UNIT_BYTES);
    draw_total(line, x, "Peak", analysis->profile->recording.peak_memory, UNIT_BYTES);
}
