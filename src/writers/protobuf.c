#include "writers/protobuf.h"

#define ZLIB_CONST
#include <zlib.h>

#include "readers/pprof/wire.h"

enum { GZIP_WINDOW = 16 + MAX_WBITS, MEMORY_LEVEL = 8, CHUNK = 64 * 1024 };

void put_varint(struct buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_add_byte(out, (char)(value | 0x80));
    buffer_add_byte(out, (char)value);
}

void put_number(struct buffer *out, unsigned field, uint64_t value)
{
    if (value == 0)
        return;
    put_varint(out, field << 3 | WIRE_VARINT);
    put_varint(out, value);
}

void put_bytes(struct buffer *out, unsigned field, struct span bytes)
{
    put_varint(out, field << 3 | WIRE_BYTES);
    put_varint(out, bytes.length);
    buffer_add(out, bytes);
}

void put_message(struct buffer *out, unsigned field, struct buffer *message)
{
    put_bytes(out, field, buffer_span(message));
    buffer_truncate(message, 0);
}

void write_gzipped(struct span bytes, FILE *out)
{
    z_stream zlib = { 0 };
    if (deflateInit2(&zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        out_of_memory();
    for (int result = Z_OK; result == Z_OK;) {
        unsigned char packed[CHUNK];
        struct span piece = span_head(bytes, CHUNK);
        zlib.next_in = (const unsigned char *)piece.start;
        zlib.avail_in = (unsigned)piece.length;
        zlib.next_out = packed;
        zlib.avail_out = sizeof packed;
        result = deflate(&zlib, piece.length == bytes.length ? Z_FINISH : Z_NO_FLUSH);
        bytes = span_from(bytes, piece.length - zlib.avail_in);
        fwrite(packed, 1, sizeof packed - zlib.avail_out, out);
    }
    deflateEnd(&zlib);
}
