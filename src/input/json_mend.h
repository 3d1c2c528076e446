/* Finds the end of one JSON value, and copies it in a form that cJSON accepts. */
#ifndef HOTLINE_INPUT_JSON_MEND_H
#define HOTLINE_INPUT_JSON_MEND_H

#include "base/buffer.h"

enum mending { MEND_DONE, MEND_NEEDS_MORE, MEND_DAMAGED, MEND_TOO_DEEP };

/* `last` says that no bytes follow these. `used` is where the value, or the search, ended. */
enum mending json_mend(struct span bytes, bool last, int depth_limit, struct buffer *out,
                       size_t *used);

#endif
