#include "ui/widgets/cell.h"

#include <stdlib.h>

#include "base/path.h"
#include "ui/widgets/bar.h"

enum {
    BAR_WIDTH = 10,
    LEAST_BAR_WIDTH = 6,
    LEAST_TEXT_WIDTH = 16,
    LEAST_PLACE_WIDTH = 26,
    WIDEST_CELL = 200
};

static int printed_width(struct value value)
{
    struct buffer text = { 0 };
    value_print(&text, value);
    shorten_builtin(&text);
    int width = width_of(buffer_text(&text));
    buffer_free(&text);
    return smaller(width, WIDEST_CELL);
}

struct cell_size measure_cell(struct value value, bool whole_path)
{
    if (value.kind == VALUE_BAR)
        return (struct cell_size){ BAR_WIDTH, LEAST_BAR_WIDTH };
    if (value.kind == VALUE_CHART)
        return (struct cell_size){ CHART_COLUMNS, CHART_COLUMNS };
    if (value.kind == VALUE_PLACE && !whole_path)
        value.text = short_path(value.text);
    int natural = printed_width(value);
    if (value.kind == VALUE_TEXT)
        return (struct cell_size){ natural, smaller(natural, LEAST_TEXT_WIDTH) };
    if (value.kind != VALUE_PLACE)
        return (struct cell_size){ natural, natural };
    if (value.text[0] == '<') /* <frozen importlib._bootstrap> is not worth a name's room */
        return (struct cell_size){ natural, smaller(natural, LEAST_TEXT_WIDTH) };
    value.text = path_base_name(value.text);
    return (struct cell_size){ natural, smaller(printed_width(value), LEAST_PLACE_WIDTH) };
}

/* The folders are quiet, and are the first to go. */
static void draw_place(struct canvas cell, struct value value, bool whole_path)
{
    struct buffer text = { 0 };
    value.text = whole_path ? value.text : short_path(value.text);
    value_print(&text, value);
    const char *path = buffer_text(&text), *name = path_base_name(path);
    int folders_room = cell.width - width_of(name), x = 0;
    if (name > path && folders_room > 1) {
        char *folders = span_dup((struct span){ path, (size_t)(name - path) });
        x = canvas_fit_tail(cell, 0, 0, folders_room, STYLE_QUIET, folders);
        free(folders);
    }
    canvas_fit_tail(cell, x, 0, cell.width - x, style_of_tone(value.tone), name);
    buffer_free(&text);
}

/* A bar with a tone is of a change. */
static void draw_bar_cell(struct canvas cell, struct value value)
{
    if (value.bucket != NO_BUCKET)
        draw_bar(cell, 0, 0, cell.width, value.number, style_of_bucket(value.bucket));
    else if (value.number < 0 || value.tone != TONE_PLAIN)
        draw_change_bar(cell, 0, 0, cell.width, value.number, style_of_tone(value.tone));
    else
        draw_bar(cell, 0, 0, cell.width, value.number, STYLE_DEFINITION);
}

static void draw_printed(struct canvas cell, struct value value)
{
    enum style style =
        value.kind == VALUE_BUCKET ? style_of_bucket(value.bucket) : style_of_tone(value.tone);
    struct buffer text = { 0 };
    value_print(&text, value);
    if (width_of(buffer_text(&text)) > cell.width)
        shorten_builtin(&text);
    if (value.kind == VALUE_AMOUNT && value.number == 0 && value.tone == TONE_QUIET)
        canvas_right(cell, cell.width, 0, style, "·");
    else if (value_is_numeric(value) && width_of(buffer_text(&text)) <= cell.width)
        canvas_right(cell, cell.width, 0, style, buffer_text(&text));
    else
        canvas_fit(cell, 0, 0, cell.width, style, buffer_text(&text));
    buffer_free(&text);
}

void draw_cell(struct canvas canvas, int x, int y, int width, struct value value, bool whole_path)
{
    struct canvas cell = canvas_part(canvas, x, y, width, 1);
    if (value.kind == VALUE_PLACE)
        draw_place(cell, value, whole_path);
    else if (value.kind == VALUE_BAR)
        draw_bar_cell(cell, value);
    else if (value.kind == VALUE_CHART)
        for (int i = 0; i < CHART_COLUMNS; i++)
            canvas_text(cell, i, 0, STYLE_MEMORY, level_glyph(value.levels[i]));
    else
        draw_printed(cell, value);
}
