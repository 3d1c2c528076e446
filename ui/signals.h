/* The signals that end the explorer. They are blocked except while it waits, so none is missed. */
#ifndef HOTLINE_UI_SIGNALS_H
#define HOTLINE_UI_SIGNALS_H

#include <signal.h>

/* Gives the mask as it was, to wait with and to hand to other programs. */
sigset_t ending_signals_catch(void (*on_crash)(int));
void ending_signals_block(void);

/* The signal that arrived, or 0. */
int ending_signals_received(void);

/* Forgets a Ctrl-C that was meant for another program. */
void ending_signals_forget_interrupt(void);

/* Puts things back, and dies of the signal that arrived, if one did. */
void ending_signals_release(const sigset_t *old_mask);

#endif
