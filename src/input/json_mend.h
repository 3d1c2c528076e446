/* Finds the end of one JSON value, and copies it in a form that cJSON accepts. */
#ifndef HOTLINE_INPUT_JSON_MEND_H
#define HOTLINE_INPUT_JSON_MEND_H

#include "base/buffer.h"

enum mending { MEND_DONE, MEND_NEEDS_MORE, MEND_DAMAGED, MEND_TOO_DEEP };

/* The members to keep, in objects at any depth. What cJSON never sees costs it no time. */
struct json_filter {
    const struct span *keys;
    size_t count;
    bool drops_zeros; /* and empty arrays */
};

/* The key's number, or NOT_FOUND. */
size_t json_filter_find(const struct json_filter *filter, struct span key);

struct mend_options {
    bool last; /* no bytes follow these */
    int depth_limit;
    const struct json_filter *filter; /* NULL to keep every member */
};

/* `used` is where the value, or the search, ended. Without `out` the value is only checked. */
enum mending json_mend(struct span bytes, struct mend_options options, struct buffer *out,
                       size_t *used);

/* The length of the string that starts the text, with its quotes; NOT_FOUND if it is open. */
size_t json_string_length(struct span text);

#endif
