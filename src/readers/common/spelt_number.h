/* Numbers as spreadsheets spell them in any locale: 1,234.5 or 1.234,5 or 1 234,5 or 95%. */
#ifndef HOTLINE_READERS_COMMON_SPELT_NUMBER_H
#define HOTLINE_READERS_COMMON_SPELT_NUMBER_H

#include "base/span.h"

enum decimal_mark { DECIMAL_POINT, DECIMAL_COMMA, DECIMAL_MARK_COUNT };

/* NAN when the text is no number under that convention. */
double read_spelt_number(struct span text, enum decimal_mark mark);

/* Empty, or a word for "no value" such as NA. */
bool spells_nothing(struct span text);

#endif
