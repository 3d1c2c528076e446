/* Names of functions, cut down to what tells them apart. */
#ifndef HOTLINE_CALLS_SHORT_NAME_H
#define HOTLINE_CALLS_SHORT_NAME_H

#include "base/buffer.h"

/* Adds the name in at most `width` columns. The compiler's suffixes always go; then, as needed,
 * arguments, then qualifiers from the left, and only then the end of the name itself. */
void add_short_name(struct buffer *out, const char *name, int width);

#endif
