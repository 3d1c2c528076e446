/* Opens a file at a line in $VISUAL or $EDITOR. */
#ifndef HOTLINE_UI_EDITOR_H
#define HOTLINE_UI_EDITOR_H

#include "base/array.h"
#include "base/error.h"

/* Waits for the editor. The caller lends it the terminal. */
bool editor_open(const char *path, unsigned line, struct error *err);

#endif
