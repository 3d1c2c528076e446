/* Two versions of a file laid out so that each line faces its other self. */
#ifndef HOTLINE_UI_COMPARE_FACING_H
#define HOTLINE_UI_COMPARE_FACING_H

#include "compare/comparison.h"
#include "ui/widgets/code.h"

struct facing_row {
    uint32_t numbers[SIDE_COUNT]; /* 0 for none */
    bool is_edit;                 /* removed, added, or rewritten into the line across */
};

/* A zeroed one holds nothing. It points into the comparison. */
struct facing {
    const struct comparison *comparison;
    struct code codes[SIDE_COUNT]; /* either may hold nothing */
    bool shows_text[SIDE_COUNT];
    bool is_one_column;
    ARRAY(struct facing_row) rows;
};

/* Lays out the file of that place, and gives the place's row. The place faces its twin even when
 * its function has moved, which a plain diff would show as removed and added. */
size_t facing_load(struct facing *facing, const struct comparison *comparison, enum side side,
                   struct place place, bool is_one_column);
void facing_free(struct facing *facing);

/* NO_PLACE when the side has no line in that row. */
struct place facing_place(const struct facing *facing, size_t row, enum side side);

/* What changed in the line or function whose figures are beside that line; its row is NO_ID when
 * there are none. */
struct row_ref facing_subject(const struct facing *facing, size_t row, enum side side);

/* Why a side's text is missing or in doubt, or NULL. */
const char *facing_warning(const struct facing *facing, enum side side);

/* The side that tells most about a row's cost: the new one, unless only the base has figures. */
enum side facing_leading_side(const struct facing *facing, size_t row);

#endif
