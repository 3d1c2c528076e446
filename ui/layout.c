#include "ui/layout.h"

enum {
    SIDEBAR_FROM_WIDTH = 116,
    NARROWEST_SIDEBAR = 36,
    WIDEST_SIDEBAR = 54,
    FULL_BARS_FROM_HEIGHT = 27,
    TALL_VIEW_AND_BARS_HEIGHT = 38,
    LEAST_USEFUL_HEIGHT = 3,
};

struct column_of_boxes {
    struct layout *layout;
    struct rect rest; /* down to the line above the bottom border */
};

bool has_sidebar(int width)
{
    return width >= SIDEBAR_FROM_WIDTH;
}

static struct column_of_boxes start_column(struct layout *layout, struct rect area)
{
    return (struct column_of_boxes){ layout,
                                     { area.x + 1, area.y, area.width - 2, area.height - 1 } };
}

static void add_box(struct column_of_boxes *column, enum slot slot, int height, bool is_folded,
                    bool has_top_border)
{
    struct rect *rest = &column->rest;
    struct rect inside = { rest->x, rest->y + has_top_border, rest->width, height };
    column->layout->boxes[column->layout->count++] =
        (struct box){ slot, inside, is_folded, has_top_border };
    rest->y += height + has_top_border;
    rest->height -= height + has_top_border;
}

static void add_last_box(struct column_of_boxes *column, enum slot slot)
{
    add_box(column, slot, column->rest.height - 1, false, true);
}

static int wanted_height(struct app *app, enum slot slot, int room)
{
    struct pane pane = app_pane(app, slot);
    return pane.type->height ? pane.type->height(app, pane.state, room) : room / 2;
}

static void add_view_and_source(struct app *app, struct column_of_boxes *column)
{
    int room = column->rest.height - 2;
    if (!app_pane(app, SLOT_SOURCE).type || room < 2 * LEAST_USEFUL_HEIGHT) {
        add_last_box(column, app->focus == SLOT_SOURCE && app_pane(app, SLOT_SOURCE).type
                                 ? SLOT_SOURCE
                                 : SLOT_VIEW);
        return;
    }
    int height = smaller(wanted_height(app, SLOT_VIEW, room), room - LEAST_USEFUL_HEIGHT);
    if (app->focus == SLOT_SOURCE && room < FULL_BARS_FROM_HEIGHT)
        height = smaller(height, room / 4);
    add_box(column, SLOT_VIEW, larger(height, LEAST_USEFUL_HEIGHT), false, true);
    add_last_box(column, SLOT_SOURCE);
}

/* Without a sidebar the advice is one line under the verdict, and takes the column when focused. */
static void add_main_column(struct app *app, struct layout *layout, struct rect area,
                            bool holds_advice)
{
    struct column_of_boxes column = start_column(layout, area);
    if (holds_advice && app->focus == SLOT_ADVICE) {
        add_last_box(&column, SLOT_ADVICE);
        return;
    }
    bool folds_bars =
        app->focus != SLOT_BARS &&
        area.height < (app->view->is_tall ? TALL_VIEW_AND_BARS_HEIGHT : FULL_BARS_FROM_HEIGHT);
    int most = larger(area.height - 2 * LEAST_USEFUL_HEIGHT - 2, 1);
    int bars_height =
        folds_bars ? 1 : larger(smaller(wanted_height(app, SLOT_BARS, area.height / 3), most), 1);
    if (holds_advice)
        add_box(&column, SLOT_ADVICE, 1, true, true);
    /* Folded, a comparison without buckets would only repeat the headline above it. */
    bool has_news =
        !app->comparing || !folds_bars || app->analysis->breakdown.scheme != SCHEME_NONE;
    if (!holds_advice || (has_news && column.rest.height - bars_height > LEAST_USEFUL_HEIGHT))
        add_box(&column, SLOT_BARS, bars_height, folds_bars, !holds_advice || !folds_bars);
    add_view_and_source(app, &column);
}

struct layout arrange_panes(struct app *app, struct rect body)
{
    struct layout layout = { 0 };
    if (app->is_zoomed) {
        struct column_of_boxes column = start_column(&layout, body);
        add_last_box(&column, app_pane(app, app->focus).type ? app->focus : SLOT_VIEW);
        return layout;
    }
    bool sidebar = has_sidebar(body.width) && !app->hides_advice;
    int sidebar_width =
        sidebar ? smaller(larger(body.width * 3 / 10, NARROWEST_SIDEBAR), WIDEST_SIDEBAR) : 0;
    body.width -= sidebar_width;
    add_main_column(app, &layout, body, !sidebar && !app->hides_advice);
    if (sidebar) {
        struct column_of_boxes column = start_column(
            &layout, (struct rect){ body.x + body.width, body.y, sidebar_width, body.height });
        add_last_box(&column, SLOT_ADVICE);
    }
    return layout;
}
