/* A recorded path, cut into the tails that may be found under another folder. */
#ifndef HOTLINE_SOURCE_TAILS_H
#define HOTLINE_SOURCE_TAILS_H

#include "base/memory.h"

/* With forward slashes, and without a leading slash, a drive, a URL's scheme, "." or "..". Such a
 * path cannot lead out of the folder that it is joined to. The caller frees it. */
char *longest_tail(const char *recorded) NEVER_NULL;

/* The tail without its first folder, or NULL after the base name. */
const char *shorter_tail(const char *tail);

#endif
