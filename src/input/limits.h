/* Input past one of these is refused at once. */
#ifndef HOTLINE_INPUT_LIMITS_H
#define HOTLINE_INPUT_LIMITS_H

#include <stddef.h>
#include <stdint.h>

#define DEFAULT_SIZE_LIMIT ((uint64_t)4 << 30)
#define ROW_LIMIT ((size_t)16 << 20)
#define ROW_LIMIT_MESSAGE "a row is longer than the limit of 16 MiB"
#define JSON_RECORD_LIMIT ((size_t)256 << 20)
#define NESTING_LIMIT 1000

/* A name that a file gives once and may then use on every row is cut to this, so that work stays
 * linear. */
#define LONGEST_SHARED_NAME ((size_t)16 << 10)

#endif
