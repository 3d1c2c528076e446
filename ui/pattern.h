/* A regular expression as the user types it. */
#ifndef HOTLINE_UI_PATTERN_H
#define HOTLINE_UI_PATTERN_H

#include "base/buffer.h"
#include "base/regex.h"

struct pattern {
    struct buffer text;
    struct regex *regex; /* the last good one; NULL for an empty text */
    bool is_bad;
};

bool pattern_set(struct pattern *pattern, struct span text, struct error *err);
void pattern_clear(struct pattern *pattern);
void pattern_free(struct pattern *pattern);

/* Applies a character or an editing key. False when the key is neither. */
bool pattern_type(struct pattern *pattern, uint32_t key);

#endif
