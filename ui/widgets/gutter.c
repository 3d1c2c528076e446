#include "ui/widgets/gutter.h"

#include <math.h>
#include <stdio.h>

#include "analysis/severity.h"
#include "ui/widgets/bar.h"

enum figure_kind { SHARE, TOTAL_SHARE, AMOUNT, CALLS, GPU_USE, TIME_BAR, MEMORY_BAR, GPU_BAR };

#define CHOSEN_ROLE ROLE_COUNT /* the chosen metric, when no other column shows it */

static const struct gutter_column {
    const char *title; /* NULL for the metric's own */
    enum figure_kind kind;
    enum role role;
    int width, drop_order;
} columns[] = {
    { NULL, AMOUNT, CHOSEN_ROLE, 9, 0 },
    { "Self", SHARE, ROLE_TIME, 5, 0 },
    { "", TIME_BAR, ROLE_TIME, 6, 2 },
    { "Py", SHARE, ROLE_PYTHON_TIME, 5, 5 },
    { "C", SHARE, ROLE_NATIVE_TIME, 5, 5 },
    { "Sys", SHARE, ROLE_SYSTEM_TIME, 5, 5 },
    { "Total", TOTAL_SHARE, ROLE_TIME, 5, 1 },
    { "Calls", CALLS, ROLE_TIME, 7, 3 },
    { "Hits", AMOUNT, ROLE_HITS, 7, 1 },
    { "Peak", AMOUNT, ROLE_PEAK_MEMORY, 7, 1 },
    { "", MEMORY_BAR, ROLE_PEAK_MEMORY, 3, 4 },
    { "In use", AMOUNT, ROLE_LIVE_MEMORY, 7, 1 },
    { "", MEMORY_BAR, ROLE_LIVE_MEMORY, 3, 4 },
    { "Alloc", AMOUNT, ROLE_ALLOCATED, 7, 6 },
    { "GPU", GPU_USE, ROLE_GPU_TIME, 5, 1 },
    { "", GPU_BAR, ROLE_GPU_TIME, 3, 4 },
    { "GPU mem", AMOUNT, ROLE_GPU_MEMORY, 7, 3 },
};

enum { LAST_DROP_ORDER = 6, MARK_WIDTH = 2 };

static const struct {
    enum role role;
    enum bucket bucket;
    const char *name;
} time_parts[] = {
    { ROLE_PYTHON_TIME, BUCKET_PYTHON_CPU, "Python" },
    { ROLE_NATIVE_TIME, BUCKET_NATIVE_HOLD, "native" },
    { ROLE_SYSTEM_TIME, BUCKET_IO_WAIT, "system" },
};

static const struct tally *tally_of(const struct code *code, const struct gutter_column *column)
{
    return column->role == CHOSEN_ROLE ? code->analysis->tally
                                       : code->analysis->by_role[column->role];
}

static bool has_data(const struct code *code, const struct gutter_column *column)
{
    const struct analysis *analysis = code->analysis;
    const struct tally *tally = tally_of(code, column);
    if (column->role == CHOSEN_ROLE) {
        for (size_t i = 0; i < COUNT(columns); i++)
            if (columns[i].role == analysis->metric->role)
                return false;
        return true;
    }
    if (column->role == ROLE_GPU_TIME && analysis->by_role[ROLE_GPU_PERCENT])
        tally = analysis->by_role[ROLE_GPU_PERCENT];
    if (column->kind == TOTAL_SHARE)
        return tally && (tally->from_stacks || (tally->has_totals && !tally->has_lines));
    if (column->kind == CALLS)
        return analysis->profile->function_calls.count && !analysis->tally->has_lines;
    /* Columns that would be blank all down this file make way for its text. */
    return tally && (column->role == ROLE_TIME || column->role == analysis->metric->role ||
                     tally->files[code->file].self != 0 || tally->files[code->file].total > 0);
}

static struct gutter gutter_up_to(const struct code *code, int drop_order)
{
    uint32_t last = code->numbers.count ? ARRAY_LAST(code->numbers) : 0;
    struct gutter gutter = { .number_width = larger(snprintf(NULL, 0, "%u", last), 3) };
    gutter.width = gutter.number_width + MARK_WIDTH;
    for (size_t i = 0; i < COUNT(columns); i++) {
        bool is_chosen = columns[i].role == code->analysis->metric->role && columns[i].title &&
                         *columns[i].title && columns[i].role != ROLE_TIME;
        if (has_data(code, &columns[i]) && (columns[i].drop_order <= drop_order || is_chosen)) {
            gutter.columns |= 1U << i;
            gutter.width += columns[i].width + 1;
        }
    }
    return gutter;
}

struct gutter plan_gutter(const struct code *code, int room)
{
    int drop_order = LAST_DROP_ORDER;
    while (drop_order > 0 && gutter_up_to(code, drop_order).width > room)
        drop_order--;
    return gutter_up_to(code, drop_order);
}

void draw_gutter_headings(struct gutter gutter, const struct code *code, struct canvas line)
{
    int x = 0;
    for (size_t i = 0; i < COUNT(columns); i++) {
        if (!(gutter.columns & 1U << i))
            continue;
        const char *title =
            columns[i].title ? columns[i].title : title_of_metric(code->analysis->metric);
        if (columns[i].kind == SHARE && columns[i].role == ROLE_TIME &&
            code->analysis->metric->unit != UNIT_COUNT)
            title = "Time";
        canvas_right(line, x + columns[i].width, 0, STYLE_HEADING, title);
        x += columns[i].width + 1;
    }
}

static double share_in(const struct code *code, enum role role, uint32_t number)
{
    return time_percent(code->analysis,
                        code_cost(code, code->analysis->by_role[role], number).self);
}

static enum style heat_of(enum resource resource, double figure)
{
    static const enum style styles[] = { STYLE_TEXT, STYLE_MEDIUM, STYLE_HIGH };
    return styles[severity_of(resource, figure)];
}

static void draw_figure(struct canvas cell, double figure, enum unit unit, enum style style)
{
    if (figure != 0 && !isnan(figure))
        canvas_right(cell, cell.width, 0, style, format_amount(figure, unit).text);
}

static enum bucket bucket_of_line(const struct code *code, uint32_t number)
{
    const struct breakdown *breakdown = &code->analysis->breakdown;
    line_id line = code_line(code, number);
    function_id function = code_function(code, number);
    uint32_t charge = line != NO_ID       ? breakdown->line_charges[line]
                      : function != NO_ID ? breakdown->function_charges[function]
                                          : NO_ID;
    return charge == NO_ID ? NO_BUCKET : breakdown->charges.items[charge].placement.bucket;
}

/* Half the run fills a bar, since few lines cost more. What the line calls is a shade behind it. */
static void draw_time_bar(struct canvas cell, const struct code *code, uint32_t number)
{
    static const double full_percent = 50;
    double percent = share_in(code, ROLE_TIME, number);
    double scale = fmax(full_percent, percent);
    double total = time_percent(code->analysis,
                                code_cost(code, code->analysis->by_role[ROLE_TIME], number).total);
    enum bucket bucket = bucket_of_line(code, number);
    if (total > percent)
        canvas_repeat(cell, 0, 0, (int)lround(fmin(total / full_percent, 1) * cell.width),
                      STYLE_QUIET, "░");
    if (!code->analysis->by_role[ROLE_PYTHON_TIME] || percent / scale * cell.width < 1.5) {
        draw_bar(cell, 0, 0, cell.width, percent / scale, style_of_bucket(bucket));
        return;
    }
    struct bar_part parts[COUNT(time_parts)];
    for (size_t i = 0; i < COUNT(time_parts); i++)
        parts[i] = (struct bar_part){ share_in(code, time_parts[i].role, number) / scale,
                                      time_parts[i].bucket };
    if (bucket == BUCKET_NATIVE_RELEASE || bucket == BUCKET_NATIVE_UNKNOWN)
        parts[1].bucket = bucket;
    draw_divided_bar(cell, 0, 0, cell.width, parts, COUNT(parts));
}

static double gpu_use(const struct code *code, uint32_t number)
{
    const struct tally *time = code->analysis->by_role[ROLE_GPU_TIME];
    line_id line = code_line(code, number);
    if (line != NO_ID || !time)
        return line_gpu_percent(code->analysis, line);
    return percent_of(code_cost(code, time, number).total, time->whole);
}

static void draw_column(struct canvas cell, const struct gutter_column *column,
                        const struct code *code, uint32_t number)
{
    const struct analysis *analysis = code->analysis;
    const struct tally *tally = tally_of(code, column);
    struct cost cost = code_cost(code, tally, number);
    enum unit unit = tally ? analysis->profile->metrics.items[tally->metric].unit : UNIT_PERCENT;
    double share = time_percent(analysis, cost.self);
    switch (column->kind) {
    case SHARE:
        draw_figure(cell, share, UNIT_PERCENT,
                    column->role == ROLE_TIME ? heat_of(RESOURCE_CPU, share) : STYLE_QUIET);
        break;
    case TOTAL_SHARE:
        draw_figure(cell, time_percent(analysis, cost.total), UNIT_PERCENT, STYLE_TEXT);
        break;
    case AMOUNT:
        draw_figure(cell, cost.self, unit, unit == UNIT_BYTES ? STYLE_MEMORY : STYLE_TEXT);
        break;
    case CALLS:
        draw_figure(cell,
                    figure_at(&analysis->profile->function_calls, code_function(code, number), 0),
                    UNIT_COUNT, STYLE_QUIET);
        break;
    case GPU_USE:
        draw_figure(cell, gpu_use(code, number), UNIT_PERCENT, STYLE_GPU);
        break;
    case TIME_BAR:
        draw_time_bar(cell, code, number);
        break;
    case MEMORY_BAR:
        draw_bar(cell, 0, 0, cell.width, tally ? percent_of(cost.self, tally->whole) / 100 : 0,
                 STYLE_MEMORY);
        break;
    case GPU_BAR:
        draw_bar(cell, 0, 0, cell.width, gpu_use(code, number) / 100, STYLE_GPU);
        break;
    }
}

void draw_gutter(struct gutter gutter, const struct code *code, uint32_t number, struct canvas line)
{
    int x = 0;
    for (size_t i = 0; i < COUNT(columns); i++) {
        if (gutter.columns & 1U << i) {
            draw_column(canvas_part(line, x, 0, columns[i].width, 1), &columns[i], code, number);
            x += columns[i].width + 1;
        }
    }
    x = canvas_printf(line, x, 0, STYLE_QUIET, "%*u", gutter.number_width, number);
    if (code_leak(code, number))
        canvas_text(line, x, 0, STYLE_HIGH, "!");
    else if (number > 1 && code_text(code, number).start && !code_text(code, number - 1).start)
        canvas_text(line, x, 0, STYLE_MEDIUM, "↑"); /* the profile lacks the lines before it */
}

void mark_line_number(struct gutter gutter, struct canvas line)
{
    canvas_overlay(line, gutter.width - MARK_WIDTH - gutter.number_width, 0,
                   gutter.number_width + 1, STYLE_SELECTED);
}

void describe_line(const struct code *code, uint32_t number, struct buffer *out)
{
    const struct leak *leak = code_leak(code, number);
    if (leak) {
        buffer_printf(out, "likely leak, %.0f%% sure", 100 * leak->likelihood);
        return;
    }
    for (size_t i = 0; i < COUNT(time_parts); i++) {
        double percent = share_in(code, time_parts[i].role, number);
        if (percent >= 0.05)
            buffer_printf(out, "%s%s %s", out->length ? " · " : "", time_parts[i].name,
                          format_amount(percent, UNIT_PERCENT).text);
    }
}
