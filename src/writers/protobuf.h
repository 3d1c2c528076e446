/* Encodes protocol buffers, and gzips them. */
#ifndef HOTLINE_WRITERS_PROTOBUF_H
#define HOTLINE_WRITERS_PROTOBUF_H

#include <stdio.h>

#include "base/buffer.h"

void put_varint(struct buffer *out, uint64_t value);

/* A field that is 0 is left out. */
void put_number(struct buffer *out, unsigned field, uint64_t value);
void put_bytes(struct buffer *out, unsigned field, struct span bytes);

/* Empties `message`, so that it can be used again. */
void put_message(struct buffer *out, unsigned field, struct buffer *message);

/* With no name and no time in the header, so that equal bytes give equal files. */
void write_gzipped(struct span bytes, FILE *out);

#endif
