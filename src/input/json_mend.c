#include "input/json_mend.h"

#include <ctype.h>
#include <stdlib.h>

enum { UNICODE_ESCAPE_LENGTH = 6 };

/* The code of a \uXXXX escape, or -1. */
static long unicode_escape(struct span text)
{
    char digits[5] = { 0 };
    if (!span_take_prefix(&text, "\\u") || text.length < 4)
        return -1;
    memcpy(digits, text.start, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

/* Copies the escape that starts the text, and returns how many bytes it took. */
static size_t mend_escape(struct span text, struct buffer *out)
{
    long code = unicode_escape(text);
    size_t length = UNICODE_ESCAPE_LENGTH;
    if (code < 0) {
        if (text.length < 2 || text.start[1] == '\0' || !strchr("\"\\/bfnrt", text.start[1])) {
            buffer_add_text(out, "\\\\");
            return 1;
        }
        length = 2;
    } else if ((code & 0xfc00) == 0xd800 &&
               (unicode_escape(span_from(text, length)) & ~0x3ffL) == 0xdc00) {
        length *= 2;
    } else if (code == 0 || (code & 0xf800) == 0xd800) {
        buffer_add_text(out, "\\ufffd");
        return length;
    }
    buffer_add(out, span_head(text, length));
    return length;
}

/* Copies the string that starts the text, and returns its length, or NOT_FOUND if it is open. */
static size_t mend_string(struct span text, struct buffer *out)
{
    size_t copied = 0;
    for (size_t at = 1; at < text.length;) {
        char byte = text.start[at];
        if (byte != '"' && byte != '\\') {
            at++;
            continue;
        }
        buffer_add(out, span_from(span_head(text, at + (byte == '"')), copied));
        if (byte == '"')
            return at + 1;
        at += mend_escape(span_from(text, at), out);
        copied = at;
    }
    return NOT_FOUND;
}

/* The same for a number or a bare word. */
static size_t mend_word(struct span text, bool last, struct buffer *out)
{
    size_t length = 0;
    for (; length < text.length; length++) {
        char byte = text.start[length];
        if (!isalnum((unsigned char)byte) && byte != '.' && byte != '-' && byte != '+')
            break;
    }
    if (length == text.length && !last)
        return NOT_FOUND;
    struct span word = span_head(text, length);
    bool absent = span_is(word, "NaN") || span_is(word, "Infinity") || span_is(word, "-Infinity");
    buffer_add(out, absent ? SPAN("null") : word);
    return length;
}

enum mending json_mend(struct span bytes, bool last, int depth_limit, struct buffer *out,
                       size_t *used)
{
    buffer_truncate(out, 0);
    int depth = 0;
    for (*used = 0; *used < bytes.length;) {
        char byte = bytes.start[*used];
        size_t length = 1;
        switch (byte) {
        case ' ':
        case '\t':
        case '\r':
        case '\n':
            ++*used;
            continue;
        case '{':
        case '[':
            if (++depth > depth_limit)
                return MEND_TOO_DEEP;
            buffer_add_byte(out, byte);
            break;
        case '}':
        case ']':
        case ',':
        case ':':
            if (depth == 0)
                return MEND_DAMAGED;
            depth -= byte == '}' || byte == ']';
            buffer_add_byte(out, byte);
            break;
        case '"':
            length = mend_string(span_from(bytes, *used), out);
            break;
        default:
            length = mend_word(span_from(bytes, *used), last, out);
        }
        if (length == NOT_FOUND)
            break;
        if (length == 0)
            return MEND_DAMAGED;
        *used += length;
        if (depth == 0)
            return MEND_DONE;
    }
    return MEND_NEEDS_MORE;
}
