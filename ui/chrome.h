/* The lines above and below the panes. */
#ifndef HOTLINE_UI_CHROME_H
#define HOTLINE_UI_CHROME_H

#include "ui/app.h"

void draw_header(struct app *app, struct canvas canvas);
void draw_footer(struct app *app, struct canvas screen);

/* Makes the columns from `start` up to `end` answer to a click. */
static inline void add_button(struct app *app, struct canvas line, int start, int end,
                              enum action action, size_t run)
{
    ARRAY_PUSH(app->buttons,
               (struct button){ { line.x + start, line.y, end - start, 1 }, action, run });
}

#endif
