/* The Calls view as a tree that folds: top down or bottom up. */
#ifndef HOTLINE_UI_CALLS_TREE_FORM_H
#define HOTLINE_UI_CALLS_TREE_FORM_H

#include "calls/matches.h"
#include "ui/app.h"
#include "ui/calls/following.h"
#include "ui/widgets/cursor.h"

/* A zeroed one is empty. */
struct tree_form {
    struct call_tree upright, inverted;
    struct call_tree *tree; /* the one of those that shows */
    struct tree_stamp stamp;
    struct matches matches;
    struct regex *filter;
    struct id_map open; /* 1 for each node whose children show */
    id_list rows;
    struct cursor cursor;
    uint32_t shallowest, deepest; /* of the rows on the screen */
    id_list path;                 /* to the cursor, kept from one load to the next */
};

void tree_form_load(struct app *app, struct tree_form *form, bool is_bottom_up, enum refresh why);
void tree_form_reset(struct tree_form *form); /* keeps the top-down tree, which is slow to build */
void tree_form_free(struct tree_form *form);
void tree_form_draw(struct tree_form *form, struct drawing *drawing);
bool tree_form_act(struct app *app, struct tree_form *form, enum action action);
void tree_form_select(struct app *app, struct tree_form *form);

#endif
