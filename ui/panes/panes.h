/* The panes around the view of a single run. */
#ifndef HOTLINE_UI_PANES_PANES_H
#define HOTLINE_UI_PANES_PANES_H

#include "ui/app.h"

extern const struct pane_type bars_pane, source_pane, advice_pane, help_pane;

/* Narrows the tables to one bucket. Esc comes back. */
void show_rows_of_bucket(struct app *app, enum bucket bucket);

#endif
