#include "ui/calls/following.h"

#include "calls/places.h"
#include "ui/compare/comparing.h"

struct call_subject shown_subject(const struct app *app)
{
    return app->comparing ? subject_of_comparison(comparison_of(app))
                          : subject_of_run(app->analysis);
}

bool shows_stacks(const struct app *app)
{
    struct call_subject subject = shown_subject(app);
    return subject_has_stacks(&subject);
}

void update_tree(const struct app *app, struct call_tree *tree, struct tree_stamp *stamp,
                 struct ranking ranking, bool folds)
{
    bool is_good = stamp->analysis_generation == app->analysis_generation && stamp->folds == folds;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        is_good &= stamp->ranking.weights[side] == ranking.weights[side];
    if (is_good)
        return;
    *stamp = (struct tree_stamp){ app->analysis_generation, ranking, folds };
    struct call_subject subject = shown_subject(app);
    tree_free(tree);
    *tree = tree_top_down(&subject, ranking, folds);
}

call_key selected_key(const struct app *app, const struct call_subject *subject)
{
    return key_of_function(subject, selected_side(app), app->selection.function);
}

call_key selected_line_key(const struct app *app, const struct call_subject *subject)
{
    return key_of_function(subject, selected_side(app), app->selection.place.function);
}

void select_key(struct app *app, const struct call_subject *subject, call_key key,
                struct place place)
{
    struct keyed_function function = leading_function(subject, key);
    app_select(app, (struct selection){ function.id, place, function.side == SIDE_BASE });
}

node_id selected_node(const struct app *app, struct call_tree *tree, const id_list *path)
{
    call_key key = selected_key(app, &tree->subject);
    node_id nearest =
        path->count && path->items[0] == key ? tree_follow_path(tree, path) : ROOT_NODE;
    if (nearest == ROOT_NODE || tree_size(tree, nearest) == 0)
        nearest = NO_ID;
    if (nearest != NO_ID && tree_node(tree, nearest)->key == key)
        return nearest;
    node_id node = find_node(tree, key, selected_side(app), app->selection.place);
    if (node == NO_ID)
        node = find_node(tree, selected_line_key(app, &tree->subject), selected_side(app),
                         app->selection.place);
    return node == NO_ID ? nearest : node;
}
