/* Finds the end of one JSON value, and copies it in a form that cJSON accepts. */
#ifndef HOTLINE_INPUT_JSON_MEND_H
#define HOTLINE_INPUT_JSON_MEND_H

#include "base/buffer.h"

enum mending { MEND_DONE, MEND_NEEDS_MORE, MEND_DAMAGED, MEND_TOO_DEEP };

enum { JSON_FILTER_LIMIT = 24 };

/* The members of an object that a reader wants. What cJSON never sees costs it no time. */
struct json_filter {
    const struct span *keys;
    size_t count;
    bool drops_zeros; /* and empty arrays */

    /* The keys from `inner_from` on are those of the object under `inner`, if that is set. */
    struct span inner;
    size_t inner_from;
};

struct mend_options {
    bool last; /* no bytes follow these */
    int depth_limit;
    const struct json_filter *filter; /* or NULL */
    struct span *members;             /* for each of its keys, the value as written; or empty */
};

/* `used` is where the value, or the search, ended. Without `out` the value is only checked. */
enum mending json_mend(struct span bytes, struct mend_options options, struct buffer *out,
                       size_t *used);

/* The length of the string that starts the text, with its quotes; NOT_FOUND if it is open. */
size_t json_string_length(struct span text);

#endif
