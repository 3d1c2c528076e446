/* Names for recordings that leave earlier ones alone. */
#ifndef HOTLINE_RECORD_NAMING_H
#define HOTLINE_RECORD_NAMING_H

#include "base/error.h"

/* Where a recording may go: STEM.EXTENSION, STEM-2.EXTENSION and so on. */
struct naming {
    char *stem; /* with its folder */
    char *extension;
    unsigned first_number; /* 0 to try the name without one first */
    bool may_replace;
};

/* Splits `path` where the extension of its last part starts. */
struct naming naming_from_path(const char *path);

/* Carries on from a number that the stem ends in: after app-2 comes app-3. */
void naming_resume(struct naming *naming);
/* After the highest number in use, so that repeats are not mixed in with earlier runs. */
void naming_start_series(struct naming *naming);

void naming_free(struct naming *naming);

/* Whether a recording could be saved there. Asked before a long run, not after it. */
bool naming_check(const struct naming *naming, struct error *err);

/* The path to save to. Unless it is to be replaced, its PROFILE.source/ is made, empty, so that
 * nobody else takes the name. NULL on failure. */
char *naming_claim(const struct naming *naming, struct error *err);

#endif
