/* Turns saved text into plain UTF-8, piece by piece: no byte order mark, UTF-16, colour codes or
 * lines that end in a lone CR. */
#ifndef HOTLINE_INPUT_DECODER_H
#define HOTLINE_INPUT_DECODER_H

#include "base/buffer.h"

#define UTF8_MARK "\xef\xbb\xbf"

enum encoding { ENCODING_UTF8, ENCODING_UTF16_LITTLE, ENCODING_UTF16_BIG };

struct decoder {
    enum encoding encoding;
    bool lines_end_in_cr, follows_cr;
    struct buffer held_units;  /* UTF-16 that stopped inside a character */
    struct buffer held_escape; /* what may be the start of a colour code */
};

enum { DECODER_FIRST_LOOK = 64 * 1024 };

/* Tells the encoding and the line ending from the first bytes, and returns the length of their byte
 * order mark. */
size_t decoder_start(struct decoder *decoder, struct span head);

/* Decodes, in place, what `text` holds from `start` on. `last` says that nothing more follows. */
void decoder_run(struct decoder *decoder, struct buffer *text, size_t start, bool last);
void decoder_free(struct decoder *decoder);

#endif
