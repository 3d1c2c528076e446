/* The wire format of protocol buffers. */
#ifndef HOTLINE_READERS_PPROF_WIRE_H
#define HOTLINE_READERS_PPROF_WIRE_H

#include "base/span.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

enum { LONGEST_VARINT = 10 };

struct field {
    uint64_t number;
    enum wire_type type;
    uint64_t value;    /* of a varint */
    struct span bytes; /* of any type, so that an integer reads as a packed list of one */
};

static inline bool take_varint(struct span *bytes, uint64_t *value)
{
    uint64_t sum = 0;
#pragma GCC unroll 10
    for (size_t i = 0; i < LONGEST_VARINT; i++) {
        if (i == bytes->length)
            return false;
        unsigned char byte = (unsigned char)bytes->start[i];
        sum |= (uint64_t)(byte & 0x7f) << (7 * i);
        if (byte < 0x80) {
            *bytes = (struct span){ bytes->start + i + 1, bytes->length - i - 1 };
            *value = sum;
            return true;
        }
    }
    return false;
}

/* False at the end of the message, and at damage, which is left in it. */
bool take_field(struct span *message, struct field *field);

/* For a message on which take_field failed: whether more bytes could have mended it. */
bool is_cut_in_a_field(struct span message);

/* Sets `values[n]` to the varint in field n, or to 0. False for a damaged message. */
bool read_varint_fields(struct span message, uint64_t *values, size_t count);

/* 0 when it is absent. */
uint64_t varint_field(struct span message, uint64_t number);

#endif
