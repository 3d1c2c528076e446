/* Takes every row's amounts from the runs, and judges them. */
#ifndef HOTLINE_COMPARE_MEASURE_H
#define HOTLINE_COMPARE_MEASURE_H

#include "compare/comparison.h"

/* Needs the analyses. Fills in the units, the noise, the totals and the changes. */
void measure_changes(struct comparison *comparison);

/* By function, line or file. */
static inline const struct cost *costs_of(const struct tally *tally, enum row_kind kind)
{
    return kind == ROW_FUNCTION ? tally->functions : kind == ROW_LINE ? tally->lines : tally->files;
}

/* The counter of a row, on whichever side has it. */
const struct counter *counter_of_row(const struct pairing *pairing, uint32_t row);

#endif
