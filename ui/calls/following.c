#include "ui/calls/following.h"

#include "calls/places.h"
#include "ui/compare/comparing.h"

struct call_subject shown_subject(const struct app *app)
{
    return app->comparing ? subject_of_comparison(comparison_of(app))
                          : subject_of_run(app->analysis);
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
    node_id node = tree_follow_path(tree, path);
    if (node != ROOT_NODE && tree_node(tree, node)->key == key && tree_size(tree, node) > 0)
        return node;
    struct place place = app->selection.place;
    node = find_node(tree, key, place);
    return node != NO_ID ? node : find_node(tree, selected_line_key(app, &tree->subject), place);
}
