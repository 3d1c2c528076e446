/* The lines under the graph, about the frame that the cursor is on. */
#include "base/text.h"
#include "ui/flame/paint.h"
#include "ui/widgets/cell.h"

enum { GAP = 2 };

struct details {
    struct buffer figures;
    const char *verdict; /* a bucket, or how it changed */
};

static struct details details_of_run(const struct call_tree *tree, node_id id)
{
    const struct call_node *node = tree_node(tree, id);
    enum unit unit = tree->subject.analyses[SIDE_NEW]->metric->unit;
    struct details details = { .verdict =
                                   node->bucket == NO_BUCKET ? "" : buckets[node->bucket].tag };
    buffer_printf(&details.figures, "%s · %s · self %s",
                  format_in_words(node->cost.total[SIDE_NEW], unit).text,
                  look_of_frame(tree, id).figure.text,
                  format_amount(node->cost.self[SIDE_NEW], unit).text);
    return details;
}

static struct details details_of_change(const struct call_tree *tree, node_id id)
{
    const struct comparison *comparison = tree->subject.comparison;
    const double *totals = tree_node(tree, id)->cost.total;
    struct change change = compare_amounts(comparison, totals[SIDE_BASE], totals[SIDE_NEW]);
    const char *outcome = outcome_name(change.outcome);
    struct details details = { .verdict = totals[SIDE_NEW] == 0    ? "gone"
                                          : totals[SIDE_BASE] == 0 ? "new"
                                          : outcome                ? outcome
                                                                   : "" };
    buffer_printf(&details.figures, "%s → %s · %s",
                  format_amount(change.amounts[SIDE_BASE], comparison->unit).text,
                  format_in_words(change.amounts[SIDE_NEW], comparison->unit).text,
                  look_of_frame(tree, id).figure.text);
    return details;
}

/* Over as many lines as it needs, up to `most`, ending on the canvas's last. Gives how many. */
static int paint_name(struct canvas canvas, int most, const char *name, const char *path)
{
    struct span rest = span_of(name);
    int lines = 1;
    while (lines < most &&
           (rest = span_from(rest, text_fit_start(rest, canvas.width).length)).length)
        lines++;
    rest = span_of(name);
    for (int y = canvas.height - lines; y < canvas.height - 1; y++) {
        struct span line = text_fit_start(rest, canvas.width);
        canvas_span(canvas, 0, y, STYLE_STRONG, line);
        rest = span_from(rest, line.length);
    }
    int x = canvas_fit(canvas, 0, canvas.height - 1, canvas.width, STYLE_STRONG, rest.start) + GAP;
    if (path && canvas.width - x >= smaller(width_of(path), 8))
        canvas_fit_tail(canvas, x, canvas.height - 1, canvas.width - x, STYLE_QUIET, path);
    return lines;
}

int paint_details(const struct flame *flame, struct canvas canvas)
{
    const struct call_tree *tree = &flame->tree;
    node_id id = flame->cursor;
    const char *name = frame_name(tree, id);
    const char *path = key_path(&tree->subject, tree_node(tree, id)->key);
    struct details details =
        tree->subject.comparison ? details_of_change(tree, id) : details_of_run(tree, id);
    const char *text = buffer_text(&details.figures);
    int y = canvas.height - 1;
    int x = larger(canvas.width - width_of(text) - GAP - width_of(details.verdict), 0);
    canvas_text(canvas, canvas_text(canvas, x, y, STYLE_TEXT, text) + GAP, y,
                look_of_frame(tree, id).style, details.verdict);
    buffer_free(&details.figures);

    path = path ? short_path(path) : NULL;
    if (width_of(name) + GAP <= x)
        return paint_name(canvas_part(canvas, 0, 0, x - GAP, canvas.height), 1, name, path);
    return 1 + paint_name(canvas_part(canvas, 0, 0, canvas.width, y), y / 2, name, path);
}
