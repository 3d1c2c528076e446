/* Which lines of an old text are still there in a new one. */
#ifndef HOTLINE_BASE_TEXT_DIFF_H
#define HOTLINE_BASE_TEXT_DIFF_H

#include "base/hash.h"

/* For each old line, the index of the same line in the new text, or NO_ID. Paired lines keep their
 * order. Time is bounded: a huge stretch with nothing to hold on to is left unpaired. The caller
 * frees the result. */
uint32_t *align_lines(const struct span *old_lines, size_t old_count, const struct span *new_lines,
                      size_t new_count) NEVER_NULL;

#endif
