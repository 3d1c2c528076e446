/* Picks the changes that tell the story. */
#ifndef HOTLINE_COMPARE_HIGHLIGHTS_H
#define HOTLINE_COMPARE_HIGHLIGHTS_H

#include "compare/comparison.h"

/* Needs the changes. Fills in what got better and worse, and whether all moved together. */
void find_highlights(struct comparison *comparison);

#endif
