/* Names, places and figures, short enough for a sentence in a narrow sidebar. */
#ifndef HOTLINE_ANALYSIS_FINDINGS_WORDING_H
#define HOTLINE_ANALYSIS_FINDINGS_WORDING_H

#include "analysis/findings/digest.h"
#include "base/buffer.h"

/* Returned by value, as struct short_text is. */
struct phrase {
    char text[200];
};

/* "48%" */
struct short_text percent_words(double share);

/* "1,200" */
struct short_text count_words(double count);

/* Cut to fit in an action. */
struct phrase name_words(const char *name);

/* "drop_duplicates", or "orders.py:12" for a place that is in no named function. */
struct phrase subject_words(const struct profile *profile, struct place place);

/* "orders.py:12" */
struct phrase location_words(const struct profile *profile, struct place place);

/* "drop_duplicates (orders.py:12)" */
struct phrase place_words(const struct profile *profile, struct place place);

/* "58% of the run (2.8 s)" */
struct phrase cost_words(const struct digest *digest, struct culprit culprit);

#endif
