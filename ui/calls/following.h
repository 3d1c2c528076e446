/* Ties the Calls and Flame views to the app: what they are of, and what is selected. */
#ifndef HOTLINE_UI_CALLS_FOLLOWING_H
#define HOTLINE_UI_CALLS_FOLLOWING_H

#include "calls/tree.h"
#include "ui/app.h"

struct call_subject shown_subject(const struct app *app);
bool shows_stacks(const struct app *app);

/* What a tree was built from. */
struct tree_stamp {
    unsigned analysis_generation;
    struct ranking ranking;
    bool folds;
};

/* Builds a top-down tree in place of the old, unless the stamp shows that to be still good. */
void update_tree(const struct app *app, struct call_tree *tree, struct tree_stamp *stamp,
                 struct ranking ranking, bool folds);

/* NO_ID when no function is selected. */
call_key selected_key(const struct app *app, const struct call_subject *subject);

/* Of the function that has the selected line: for a built-in, its caller. */
call_key selected_line_key(const struct app *app, const struct call_subject *subject);
void select_key(struct app *app, const struct call_subject *subject, call_key key,
                struct place place);

/* The selection's node in a top-down tree, preferably the one at `path`. For a function that the
 * tree leaves out it is a caller's, or else NO_ID. */
node_id selected_node(const struct app *app, struct call_tree *tree, const id_list *path);

#endif
