#include "ui/flame/paint.h"

#include "calls/short_name.h"
#include "ui/widgets/bar.h"
#include "ui/widgets/cell.h"

enum { NARROWEST_LABEL = 3, ROOMY_NAME = 40 };

static struct frame_look look_of_change(const struct comparison *comparison, const double *totals)
{
    struct change change = compare_amounts(comparison, totals[SIDE_BASE], totals[SIDE_NEW]);
    struct frame_look look = { STYLE_QUIET, "",
                               format_change(change_of(change), comparison->unit) };
    if (is_flagged(change.outcome)) {
        look.style = change.outcome == OUTCOME_BETTER ? STYLE_BETTER : STYLE_WORSE;
        look.sign = change.outcome == OUTCOME_BETTER ? "▼ " : "▲ ";
    }
    if (totals[SIDE_BASE] == 0 || totals[SIDE_NEW] == 0)
        look.sign = totals[SIDE_NEW] == 0 ? "× " : "+ ";
    return look;
}

struct frame_look look_of_frame(const struct call_tree *tree, node_id id)
{
    const struct call_node *node = tree_node(tree, id);
    if (tree->subject.comparison)
        return look_of_change(tree->subject.comparison, node->cost.total);
    double percent = percent_of(node->cost.total[SIDE_NEW], tree->wholes[SIDE_NEW]);
    return (struct frame_look){
        node->bucket == NO_BUCKET ? STYLE_QUIET : style_of_bucket(node->bucket),
        "",
        format_amount(percent, UNIT_PERCENT),
    };
}

const char *frame_name(const struct call_tree *tree, node_id node)
{
    return node == ROOT_NODE ? "all" : key_name(&tree->subject, tree_node(tree, node)->key);
}

/* The name comes first, and then the figure if both fit. */
static void write_label(const struct flame *flame, node_id id, int room, struct buffer *label)
{
    const struct call_node *node = tree_node(&flame->tree, id);
    struct frame_look look = look_of_frame(&flame->tree, id);
    const char *name = frame_name(&flame->tree, id), *mark = node->recurs ? " ↻" : "";
    const char *path = key_path(&flame->tree.subject, node->key);
    if (path && strcmp(name, "<module>") == 0)
        name = short_path(path);
    buffer_add_text(label, look.sign);
    int name_room = room - width_of(look.sign) - width_of(mark);
    int beside_figure = name_room - width_of(look.figure.text) - 2;
    if (name_room < NARROWEST_LABEL)
        return;
    add_short_name(label, name, beside_figure >= ROOMY_NAME ? beside_figure : name_room);
    buffer_add_text(label, mark);
    if (width_of(buffer_text(label)) + width_of(look.figure.text) + 2 <= room)
        buffer_printf(label, " %s", look.figure.text);
}

/* In colour it is a bright label on the block. Without, the block turns hollow. */
static void paint_cursor(struct canvas cell, const char *label, bool focused)
{
    int end = canvas_printf(cell, 0, 0, STYLE_STRONG, "▸%s ", label);
    if (cell.grid->has_colour && focused) {
        canvas_overlay(cell, 0, 0, end, STYLE_FILLED);
    } else if (!cell.grid->has_colour && end < cell.width) {
        end = canvas_repeat(cell, end, 0, cell.width - end - 1, STYLE_STRONG, "─");
        canvas_text(cell, end, 0, STYLE_STRONG, "◂");
    }
}

/* A hairline at the left parts a block from its neighbour. */
static void paint_frame(const struct flame *flame, node_id id, struct canvas cell,
                        const char *label)
{
    const struct call_node *node = tree_node(&flame->tree, id);
    bool matches = is_match(&flame->matches, id);
    bool is_context = id == ROOT_NODE ||
                      node->depth < tree_node(&flame->tree, flame_zoom(flame))->depth ||
                      (flame->matches.marks && !matches);
    enum style style = is_context ? STYLE_QUIET : look_of_frame(&flame->tree, id).style;
    canvas_repeat(cell, 0, 0, cell.width, style, " ");
    canvas_text(cell, 0, 0, style, matches && !cell.grid->has_colour ? "●" : "▏");
    int end = canvas_text(cell, 1, 0, style, label) + 1;
    canvas_overlay(cell, 0, 0, cell.width, matches ? STYLE_MATCH : STYLE_BLOCK);
    if (!cell.grid->has_colour && !matches && !is_context && !flame->tree.subject.comparison)
        canvas_repeat(cell, end, 0, cell.width - end, style, bucket_fill(cell, node->bucket));
}

static bool hides_match(const struct flame *flame, const struct block *block)
{
    node_id node = block->node;
    for (uint32_t i = 0; flame->matches.marks && i < block->slivers; i++) {
        if (flame->matches.marks[node] & (IS_MATCH | ABOVE_MATCH))
            return true;
        node = tree_node(&flame->tree, node)->next_sibling;
    }
    return false;
}

static void paint_slivers(const struct flame *flame, const struct block *block, struct canvas cell)
{
    bool matches = hides_match(flame, block);
    enum style style = block->slivers == 1 && !flame->matches.marks
                           ? look_of_frame(&flame->tree, block->node).style
                           : STYLE_QUIET;
    canvas_repeat(cell, 0, 0, cell.width, style, matches ? "●" : cell.grid->has_colour ? "░" : "·");
    struct buffer label = { 0 };
    buffer_printf(&label, " %s more ", format_amount(block->slivers, UNIT_COUNT).text);
    if (width_of(buffer_text(&label)) + 2 <= cell.width)
        canvas_text(cell, 1, 0, style, buffer_text(&label));
    if (matches)
        canvas_overlay(cell, 0, 0, cell.width, STYLE_MATCH);
    buffer_free(&label);
}

void paint_blocks(const struct flame *flame, struct canvas canvas, bool focused)
{
    const block_list *blocks = &flame->blocks;
    struct buffer label = { 0 };
    size_t end = first_block_at(blocks, flame->top + (uint32_t)canvas.height);
    for (size_t i = first_block_at(blocks, flame->top); i < end; i++) {
        const struct block *block = &blocks->items[i];
        struct canvas cell =
            canvas_part(canvas, block->x, (int)(block->depth - flame->top), block->width, 1);
        if (block->slivers) {
            paint_slivers(flame, block, cell);
            continue;
        }
        write_label(flame, block->node, block->width - 1, &label);
        paint_frame(flame, block->node, cell, buffer_text(&label));
        buffer_truncate(&label, 0);
    }
    const struct block *block = block_of_node(blocks, &flame->tree, flame->cursor);
    if (block) {
        write_label(flame, flame->cursor, block->width - 1, &label);
        paint_cursor(canvas_part(canvas, block->x - (block->width == 0),
                                 (int)(block->depth - flame->top), larger(block->width, 1), 1),
                     buffer_text(&label), focused);
    }
    buffer_free(&label);
}
