/* The real terminal: the only place that speaks curses. */
#ifndef HOTLINE_UI_TERMINAL_H
#define HOTLINE_UI_TERMINAL_H

#include "base/error.h"
#include "ui/canvas.h"
#include "ui/event.h"
#include "ui/theme.h"

enum { WAIT_FOR_EVER = -1 };

struct terminal;

/* Opens /dev/tty, so that standard input may be a pipe. NULL on failure. */
struct terminal *terminal_open(bool ascii, bool mouse, struct error *err);

/* Restores the screen. If a signal asked for the end, the process then dies of it. */
void terminal_close(struct terminal *terminal);

/* Whether a signal or a lost terminal says to stop. */
bool terminal_is_finished(const struct terminal *terminal);
bool terminal_has_colour(const struct terminal *terminal);

/* A blank canvas of the terminal's present size, and then showing what was drawn on it. */
struct canvas terminal_begin_frame(struct terminal *terminal, const struct theme *theme);
void terminal_show_frame(struct terminal *terminal, const struct theme *theme);
void terminal_repaint_all(void);

/* False when no event is waiting. */
bool terminal_next_event(struct terminal *terminal, struct event *event);

/* Sleeps until there is input, a signal or the timeout. False for the timeout. */
bool terminal_wait(struct terminal *terminal, int milliseconds);

/* Lends the terminal, as standard input too, to another program; and takes it back. */
void terminal_lend(struct terminal *terminal);
void terminal_reclaim(struct terminal *terminal);

/* Asks the terminal to put the text on the clipboard, which works over SSH too. */
void terminal_copy(struct terminal *terminal, const char *text);

#endif
