/* The pane of every view that is one table. The view's argument is a `struct table_source`. */
#ifndef HOTLINE_UI_PANES_TABLE_PANE_H
#define HOTLINE_UI_PANES_TABLE_PANE_H

#include "tables/table.h"
#include "ui/app.h"

struct table_source {
    const struct table *tables;
    size_t table_count; /* with several, ACTION_NEXT_FORM goes through them */
    const void *(*subject)(const struct app *app);

    /* These tie the rows to the selection, and may be NULL. */
    uint32_t (*selected_row)(const struct app *app);
    void (*select)(struct app *app, uint32_t row);
};

extern const struct pane_type table_pane;

/* A `subject`: the app's analysis. */
const void *analysis_subject(const struct app *app);

/* If the view is a table pane: shows a row of one of its tables. */
void table_pane_seek(struct app *app, size_t table, uint32_t row);

/* If the view is a table pane: its table and subject. Otherwise NULL. */
const struct table *table_pane_table(struct app *app, const void **subject);

#endif
