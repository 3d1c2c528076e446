/* Turns a theme's colours into those that a terminal has. */
#ifndef HOTLINE_UI_PALETTE_H
#define HOTLINE_UI_PALETTE_H

#include "ui/theme.h"

enum palette { PALETTE_NONE, PALETTE_BASIC, PALETTE_XTERM, PALETTE_DIRECT };

/* Colours are the terminal's own numbers, and -1 for its default. */
struct terminal_look {
    int ink, paper;
    unsigned attributes;
};

struct terminal_look look_in_palette(struct look look, enum palette palette);

#endif
