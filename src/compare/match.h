/* The steps of a pairing, in order. Each builds on the pairs of those before it. */
#ifndef HOTLINE_COMPARE_MATCH_H
#define HOTLINE_COMPARE_MATCH_H

#include "compare/clues.h"

void match_files_by_path(struct clues *clues);

/* Also pairs the files that were renamed, since their functions give them away. */
void match_functions(struct clues *clues);
bool match_files_by_functions(struct clues *clues);

void match_lines(struct clues *clues);

/* For the lines whose files have no text to go by; those are flagged. */
void match_lines_by_shift(struct clues *clues, bool *const is_blind[SIDE_COUNT]);

#endif
