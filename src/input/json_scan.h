/* Finds the end of one JSON value, checks its structure, and notes where wanted members are. It
 * allows what json_mend can mend. */
#ifndef HOTLINE_INPUT_JSON_SCAN_H
#define HOTLINE_INPUT_JSON_SCAN_H

#include "base/span.h"

enum scanning { SCAN_DONE, SCAN_NEEDS_MORE, SCAN_DAMAGED, SCAN_TOO_DEEP };

enum { JSON_FILTER_LIMIT = 24, JSON_KEY_CLASSES = 64 };

/* The members of an object that a reader wants. What cJSON never sees costs it no time. */
struct json_filter {
    const struct span *keys;
    size_t count;
    bool drops_zeros; /* and empty arrays */

    /* The keys from `inner_from` on are those of the object under `inner`, if that is set. */
    struct span inner;
    size_t inner_from;
};

/* A filter at work. Sets of its keys are bits. */
struct json_sieve {
    const struct json_filter *filter;
    uint32_t outer_keys, classes[JSON_KEY_CLASSES];

    uint32_t found;                         /* by the last scan */
    struct span written[JSON_FILTER_LIMIT]; /* the values of those */
};

struct json_sieve json_sieve_for(const struct json_filter *filter);

struct scan_options {
    bool last; /* no bytes follow these */
    int depth_limit;
    struct json_sieve *sieve; /* or NULL */
};

/* `used` is where the value, or the search, ended. */
enum scanning json_scan(struct span bytes, struct scan_options options, size_t *used);

/* The length of the string that starts the text, with its quotes; NOT_FOUND if it is open. */
size_t json_string_length(struct span text);

#endif
