/* The Calls view's first form: one function between its callers and its callees. */
#ifndef HOTLINE_UI_CALLS_RELATIVES_FORM_H
#define HOTLINE_UI_CALLS_RELATIVES_FORM_H

#include "calls/relatives.h"
#include "ui/app.h"
#include "ui/calls/following.h"
#include "ui/widgets/cursor.h"

/* A function that was walked to, and the row that the cursor was left on. */
struct footstep {
    call_key function, chosen;
    enum relation relation;
};

/* A zeroed one is empty. */
struct relatives_form {
    struct call_tree tree;
    struct tree_stamp stamp;
    struct relatives relatives; /* those that pass the filter */
    size_t centre;              /* the function's own row */
    struct cursor cursor;
    ARRAY(struct footstep) trail; /* the walk so far; the last is what shows */
    unsigned last_moved;          /* the app's selection move that this form last made */
};

void relatives_form_load(struct app *app, struct relatives_form *form);
void relatives_form_free(struct relatives_form *form);
void relatives_form_draw(struct relatives_form *form, struct drawing *drawing);
bool relatives_form_act(struct app *app, struct relatives_form *form, enum action action);
void relatives_form_select(struct app *app, struct relatives_form *form);

#endif
