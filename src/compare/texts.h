/* Whether a side's source can be believed, and which lines of two texts are the same line. */
#ifndef HOTLINE_COMPARE_TEXTS_H
#define HOTLINE_COMPARE_TEXTS_H

#include "compare/pairing.h"

/* Whether the base side has found nothing but the new side's copy of a file. */
bool has_only_new_text(const struct pairing *pairing, file_id base_file);

/* The text that a side's figures belong on, or NULL when there is none or it is in doubt. */
const struct source *trusted_text(const struct pairing *pairing, enum side side, file_id file);

struct excerpt {
    const struct span *lines;
    size_t count;
};

/* A plain diff by index, which keeps the order and ignores indentation. */
struct matching diff_texts(const struct excerpt texts[SIDE_COUNT]);

/* The same, and then the lines that moved, and those that were only touched up. */
struct matching follow_lines(const struct excerpt texts[SIDE_COUNT]);

/* What a line says; NO_KEY when it is too common to tell anything by, or is a comment. */
uint64_t key_of_code(struct span line);

#endif
