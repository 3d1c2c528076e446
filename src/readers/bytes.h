/* Numbers as binary formats store them. */
#ifndef HOTLINE_READERS_BYTES_H
#define HOTLINE_READERS_BYTES_H

#include "base/span.h"

/* Of at most eight bytes. */
static inline uint64_t little_endian(struct span bytes)
{
    uint64_t value = 0;
    for (size_t i = bytes.length; i-- > 0;)
        value = value << 8 | (uint8_t)bytes.start[i];
    return value;
}

static inline double double_from_bits(uint64_t bits)
{
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

#endif
