/* Draws the whole screen: the header, each pane in its box, and the footer. */
#include "ui/chrome.h"
#include "ui/layout.h"

enum { LEAST_WIDTH = 40, LEAST_HEIGHT = 10, HEADER_HEIGHT = 2, SHORTEST_REMARK = 12 };

static void draw_rule(struct canvas screen, struct rect inside, int y, const char *left,
                      const char *right)
{
    int x = canvas_text(screen, inside.x - 1, y, STYLE_BORDER, left);
    x = canvas_repeat(screen, x, y, inside.width, STYLE_BORDER, "─");
    canvas_text(screen, x, y, STYLE_BORDER, right);
}

static void draw_labels(struct canvas border, const struct drawing *drawing)
{
    const char *title = buffer_text(&drawing->title), *remark = buffer_text(&drawing->remark);
    int remark_width = *remark ? width_of(remark) + 3 : 0;
    int x = 0;
    if (*title) {
        enum style style = drawing->focused ? STYLE_FOCUS : drawing->title_style;
        int room = larger(border.width - 2 - remark_width, border.width / 2);
        x = canvas_text(border, 0, 0, style, " ");
        x = strchr(title, '/') && !strchr(title, ' ')
                ? canvas_fit_tail(border, x, 0, room, style, title)
                : canvas_fit(border, x, 0, room, style, title);
        x = canvas_text(border, x, 0, style, " ");
    }
    int width = smaller(remark_width, border.width - x);
    if (width < smaller(remark_width, SHORTEST_REMARK) || width == 0)
        return;
    x = canvas_text(border, border.width - width, 0, drawing->remark_style, " ");
    x = canvas_fit(border, x, 0, width - 3, drawing->remark_style, remark);
    canvas_text(border, x, 0, drawing->remark_style, " ");
}

static void draw_box(struct app *app, struct canvas screen, struct box box, struct pane pane,
                     bool focused)
{
    struct rect inside = box.inside;
    struct drawing drawing = {
        .canvas = canvas_part(screen, inside.x, inside.y, inside.width, inside.height),
        .focused = focused,
        .is_folded = box.is_folded,
        .title_style = STYLE_TITLE,
        .remark_style = STYLE_QUIET,
    };
    if (box.has_top_border) {
        bool is_first = inside.y - 1 == HEADER_HEIGHT;
        draw_rule(screen, inside, inside.y - 1, is_first ? "╭" : "├", is_first ? "╮" : "┤");
    }
    for (int y = inside.y; y < inside.y + inside.height; y++) {
        canvas_text(screen, inside.x - 1, y, STYLE_BORDER, "│");
        canvas_text(screen, inside.x + inside.width, y, STYLE_BORDER, "│");
    }
    if (inside.y + inside.height == screen.height - 2)
        draw_rule(screen, inside, screen.height - 2, "╰", "╯");
    pane.type->draw(app, pane.state, &drawing);
    if (box.has_top_border)
        draw_labels(canvas_part(screen, inside.x, inside.y - 1, inside.width, 1), &drawing);
    buffer_free(&drawing.title);
    buffer_free(&drawing.remark);
}

static void draw_body(struct app *app, struct canvas screen)
{
    struct rect body = { 0, HEADER_HEIGHT, screen.width, screen.height - HEADER_HEIGHT - 1 };
    if (app->shows_help) {
        struct box box = { .inside = { 1, body.y + 1, body.width - 2, body.height - 2 },
                           .has_top_border = true };
        draw_box(app, screen, box, app_help_pane(app), true);
        return;
    }
    struct layout layout = arrange_panes(app, body);
    for (size_t i = 0; i < layout.count; i++) {
        struct box box = layout.boxes[i];
        app->areas[box.slot] = box.inside;
        draw_box(app, screen, box, app_pane(app, box.slot), box.slot == app->focus);
    }
}

void app_draw(struct app *app, struct canvas screen)
{
    app->width = screen.width;
    app->buttons.count = 0;
    memset(app->areas, 0, sizeof app->areas);
    if (screen.width < LEAST_WIDTH || screen.height < LEAST_HEIGHT) {
        canvas_centre(screen, (screen.height - 1) / 2, STYLE_STRONG, "Terminal too small");
        canvas_centre(screen, (screen.height + 1) / 2, STYLE_QUIET, "needs 40x10");
        return;
    }
    draw_body(app, screen);
    draw_header(app, canvas_part(screen, 0, 0, screen.width, HEADER_HEIGHT));
    draw_footer(app, screen);
}
