/* The rows of the Calls view in any of its forms: figures, then a lead, a name and a place. */
#ifndef HOTLINE_UI_CALLS_ROWS_H
#define HOTLINE_UI_CALLS_ROWS_H

#include "calls/tree.h"
#include "ui/pane.h"
#include "ui/widgets/cursor.h"

struct call_row {
    call_key key;
    struct call_cost cost;
    double calls[SIDE_COUNT]; /* NAN when not counted */
    enum bucket bucket;
    enum style name_style;
    bool recurs, is_estimate;
};

struct call_list {
    const struct call_tree *tree;
    struct cursor *cursor;
    const char *amount_title, *name_title;
    bool is_tree, has_self, has_calls;

    /* Gives a row, and adds what goes before its name, in at most `room` columns. */
    struct call_row (*row_at)(void *form, size_t index, int room, struct buffer *lead);
    void *form;
};

/* Headings, and then rows. */
void draw_call_list(const struct call_list *list, struct drawing *drawing);

#endif
