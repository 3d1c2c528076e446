/* Gives cJSON what real producers write and it refuses: NaN, Infinity, lone surrogates, stray
 * backslashes and a comma before a closing bracket. */
#ifndef HOTLINE_INPUT_JSON_MEND_H
#define HOTLINE_INPUT_JSON_MEND_H

#include <cJSON.h>

#include "base/buffer.h"

/* Of one value that json_scan has passed. NULL if cJSON still refuses it. */
cJSON *json_parse_mended(struct span value, struct buffer *scratch);

#endif
