/* Wrapped text that scrolls, some of whose paragraphs can be chosen. Write it anew for each draw.
 */
#ifndef HOTLINE_UI_WIDGETS_PROSE_H
#define HOTLINE_UI_WIDGETS_PROSE_H

#include "base/array.h"
#include "ui/action.h"
#include "ui/canvas.h"

enum { NO_ITEM = -1 };

struct paragraph {
    const char *lead; /* in the indent of the first line, or NULL */
    int indent;
    const char *text;
    const char *tag; /* at the right of the first line, or NULL */
    enum style lead_style, style, tag_style;
    bool is_banner; /* set in a block of its colour */
};

struct prose_line {
    char *lead, *text, *tag;
    int indent, item;
    enum style lead_style, style, tag_style;
    bool is_banner;
    bool is_title; /* of its item */
};

/* A zeroed one is empty. */
struct prose {
    ARRAY(struct prose_line) lines;
    int width, height, top;
    int item_count, chosen;
    bool is_in_item, follows_choice;
};

void prose_begin(struct prose *prose, int width);
void prose_free(struct prose *prose);

void prose_add(struct prose *prose, struct paragraph paragraph);
void prose_say(struct prose *prose, int indent, enum style style, const char *text);

/* Starts the next item, numbered from 0, with its title. It lasts until the next gap. */
void prose_add_item(struct prose *prose, struct paragraph title);
void prose_gap(struct prose *prose);

void prose_draw(struct prose *prose, struct canvas canvas, bool focused);

/* Moves from item to item, and scrolls through the text beyond them. */
bool prose_act(struct prose *prose, enum action action);

/* True for a click on the item that was already chosen. */
bool prose_click(struct prose *prose, int y);

#endif
