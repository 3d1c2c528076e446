/* The Flame view. */
#include <stdlib.h>

#include "calls/places.h"
#include "ui/calls/following.h"
#include "ui/flame/paint.h"

enum { MARGIN = 1, LEAST_HEIGHT = 6 };

/* Whose amounts give the widths in a comparison. */
static const struct {
    const char *title;
    bool sides[SIDE_COUNT];
} widths[] = {
    { "Flame: both runs", { true, true } },
    { "Flame: the new run", { false, true } },
    { "Flame: the base run", { true, false } },
};

struct flame_pane {
    struct flame flame;
    struct tree_stamp stamp;
    size_t widths;
    bool shows_every_frame;
};

static void select_frame(struct app *app, const struct flame *flame)
{
    if (flame->cursor != ROOT_NODE)
        select_key(app, &flame->tree.subject, tree_node(&flame->tree, flame->cursor)->key,
                   place_of_node(&flame->tree, flame->cursor));
}

static void load(const struct app *app, struct flame_pane *pane)
{
    struct call_subject subject = shown_subject(app);
    struct ranking ranking = { 0 };
    pane->widths = subject.comparison ? pane->widths : 0;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        ranking.weights[side] = widths[pane->widths].sides[side] * subject_scale(&subject, side);
    flame_reset(&pane->flame);
    update_tree(app, &pane->flame.tree, &pane->stamp, ranking, !pane->shows_every_frame);
    pane->flame.matches = find_matches(&pane->flame.tree, app->filter.regex);
}

static void refresh(struct app *app, void *state, enum refresh why)
{
    struct flame_pane *pane = state;
    struct flame *flame = &pane->flame;
    id_list cursor_path = { 0 }, zoom_path = { 0 };
    tree_save_path(&flame->tree, flame->cursor, &cursor_path);
    tree_save_path(&flame->tree, flame_zoom(flame), &zoom_path);
    load(app, pane);

    /* While a pattern is typed, the whole graph shows what it matches. */
    bool is_searching = app->typing && app->filter.regex;
    node_id zoom = tree_follow_path(&flame->tree, &zoom_path);
    flame_zoom_in(flame, is_searching || tree_size(&flame->tree, zoom) == 0 ? ROOT_NODE : zoom);
    node_id node = why == REFRESH_RERANKED && flame->matches.nodes.count
                       ? next_match(&flame->matches, &flame->tree, NO_ID, true)
                       : selected_node(app, &flame->tree, &cursor_path);
    flame_go_to(flame, node != NO_ID ? node : tree_hottest(&flame->tree, ROOT_NODE));
    if (tree_node(&flame->tree, flame->cursor)->key != selected_key(app, &flame->tree.subject))
        select_frame(app, flame);
    free(cursor_path.items);
    free(zoom_path.items);
}

static void release(void *state)
{
    flame_free(&((struct flame_pane *)state)->flame);
}

static void write_matches(const struct flame *flame, struct buffer *out)
{
    const struct call_tree *tree = &flame->tree;
    size_t count = flame->matches.nodes.count;
    buffer_printf(out, "%s %s", count ? format_amount((double)count, UNIT_COUNT).text : "no",
                  count == 1 ? "match" : "matches");
    for (enum side side = first_side(&tree->subject); count && side < SIDE_COUNT; side++) {
        double total = flame->matches.totals[side];
        buffer_printf(out, "%s %s (%s)", side == first_side(&tree->subject) ? ":" : " →",
                      format_in_words(total, tree->subject.analyses[side]->metric->unit).text,
                      format_amount(percent_of(total, tree->wholes[side]), UNIT_PERCENT).text);
    }
}

static void add_remark(struct buffer *remark, const char *text)
{
    buffer_printf(remark, "%s%s", remark->length ? " · " : "", text);
}

static void write_remark(const struct flame_pane *pane, struct drawing *drawing)
{
    const struct flame *flame = &pane->flame;
    struct buffer *remark = &drawing->remark;
    if (flame->matches.marks) {
        write_matches(flame, remark);
        drawing->remark_style = STYLE_STRONG;
        return;
    }
    if (flame->tree.subject.comparison)
        add_remark(remark, "▼ better ▲ worse × gone + new");
    if (flame->zooms.count)
        add_remark(remark, "zoomed");
    if (pane->shows_every_frame)
        add_remark(remark, "every frame");
    uint32_t deepest = ARRAY_LAST(flame->blocks).depth;
    if (deepest >= (uint32_t)flame->height) {
        add_remark(remark, "depth ");
        buffer_printf(remark, "%u of %u", (unsigned)tree_node(&flame->tree, flame->cursor)->depth,
                      (unsigned)deepest);
    }
}

static void draw(struct app *app, void *state, struct drawing *drawing)
{
    struct flame_pane *pane = state;
    struct flame *flame = &pane->flame;
    struct canvas canvas = canvas_part(drawing->canvas, MARGIN, 0,
                                       drawing->canvas.width - 2 * MARGIN, drawing->canvas.height);
    buffer_add_text(&drawing->title, app->comparing ? widths[pane->widths].title : "Flame");
    if (tree_size(&flame->tree, ROOT_NODE) == 0) {
        canvas_text(canvas, 0, 0, STYLE_QUIET, "Nothing was measured here.");
        return;
    }
    flame_set_width(flame, canvas.width);
    flame_set_height(flame, canvas.height - paint_details(flame, canvas));
    paint_blocks(flame, canvas_part(canvas, 0, 0, canvas.width, flame->height), drawing->focused);
    write_remark(pane, drawing);
}

static bool change_form(struct app *app, struct flame_pane *pane, enum action action)
{
    if (action == ACTION_NEXT_FORM && app->comparing)
        pane->widths = (pane->widths + 1) % COUNT(widths);
    else if (action == ACTION_NEXT_FORM || action == ACTION_TOGGLE)
        pane->shows_every_frame = !pane->shows_every_frame;
    else
        return false;
    pane->flame.zooms.count = 0;
    refresh(app, pane, REFRESH_ENTERED);
    return true;
}

static bool act(struct app *app, void *state, enum action action)
{
    struct flame_pane *pane = state;
    struct flame *flame = &pane->flame;
    node_id before = flame->cursor;
    bool seeks_match = action == ACTION_NEXT_MATCH || action == ACTION_PREVIOUS_MATCH;
    if (action == ACTION_ENTER && flame->cursor == flame_zoom(flame))
        app_enter_source(app);
    else if (action == ACTION_ENTER)
        flame_zoom_in(flame, flame->cursor);
    else if (action == ACTION_BACK && flame->zooms.count)
        flame_zoom_out(flame);
    else if (seeks_match && flame->matches.nodes.count)
        flame_go_to(flame, next_match(&flame->matches, &flame->tree, flame->cursor,
                                      action == ACTION_NEXT_MATCH));
    else if (!flame_move(flame, action))
        return change_form(app, pane, action);
    if (flame->cursor != before)
        select_frame(app, flame);
    return true;
}

static void click(struct app *app, void *state, int x, int y)
{
    struct flame *flame = &((struct flame_pane *)state)->flame;
    const struct block *block =
        y < flame->height ? block_at(&flame->blocks, flame->top + (uint32_t)y, x - MARGIN) : NULL;
    if (!block)
        return;
    if (block == block_of_node(&flame->blocks, &flame->tree, flame->cursor)) {
        flame_zoom_in(flame, flame->cursor);
        return;
    }
    flame_go_to(flame, block->node);
    select_frame(app, flame);
}

static int height(struct app *app, void *state, int room)
{
    (void)app;
    int rows = (int)((struct flame_pane *)state)->flame.tree.depth + 1;
    return smaller(larger(rows + 2, LEAST_HEIGHT), room * 2 / 3);
}

static bool offers(struct app *app, enum action action)
{
    const struct flame_pane *pane = app_pane(app, SLOT_VIEW).state;
    switch (action) {
    case ACTION_BACK:
        return pane->flame.zooms.count;
    case ACTION_NEXT_MATCH:
        return pane->flame.matches.nodes.count > 1;
    case ACTION_NEXT_FORM:
        return app->comparing;
    case ACTION_TOGGLE:
        return pane->flame.tree.has_folds || pane->shows_every_frame;
    default:
        return true;
    }
}

static const struct hint hints[] = {
    { ACTION_ENTER, "zoom in" },
    { ACTION_BACK, "out" },
    { ACTION_NEXT_MATCH, "next match" },
    { ACTION_NEXT_FORM, "widths" },
    { ACTION_EDIT, "edit" },
    { ACTION_FIND, "search" },
    { ACTION_TOGGLE, "folding" },
    { 0 },
};

static const struct pane_type flame_pane = {
    .state_size = sizeof(struct flame_pane),
    .refresh = refresh,
    .release = release,
    .draw = draw,
    .act = act,
    .click = click,
    .height = height,
    .hints = hints,
    .offers = offers,
};

const struct view flame_view = { ACTION_FLAME, "Flame", shows_stacks, &flame_pane,
                                 .is_tall = true };
