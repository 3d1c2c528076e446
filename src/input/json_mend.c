#include "input/json_mend.h"

#include <stdlib.h>

#include "input/json_scan.h"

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
static size_t copy_escape(struct buffer *out, struct span text)
{
    long code = unicode_escape(text);
    size_t length = UNICODE_ESCAPE_LENGTH;
    if (code < 0) {
        if (text.start[1] == '\0' || !strchr("\"\\/bfnrt", text.start[1])) {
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

static void copy_string(struct buffer *out, struct span string)
{
    for (size_t plain; (plain = span_find_byte(string, '\\')) != NOT_FOUND;) {
        buffer_add(out, span_head(string, plain));
        string = span_from(string, plain + copy_escape(out, span_from(string, plain)));
    }
    buffer_add(out, string);
}

static bool closes_next(struct span text)
{
    while (text.length && text.start[0] <= ' ')
        text = span_from(text, 1);
    return text.length && (text.start[0] == ']' || text.start[0] == '}');
}

/* The offset of the first thing that may need mending, or NOT_FOUND. The text starts outside any
 * string. */
static size_t find_flaw(struct span text)
{
    for (size_t at = 0; at < text.length; at++) {
        struct span rest = span_from(text, at);
        char byte = rest.start[0];
        if (byte == '"') {
            struct span string = span_head(rest, json_string_length(rest));
            if (span_find_byte(string, '\\') != NOT_FOUND)
                return at;
            at += string.length - 1;
        } else if (byte == 'N' || byte == 'I' || span_starts_with(rest, "-I") ||
                   (byte == ',' && closes_next(span_from(rest, 1)))) {
            return at;
        }
    }
    return NOT_FOUND;
}

/* Copies the flaw that starts the text, and returns how many bytes it took. */
static size_t copy_mended(struct buffer *out, struct span text)
{
    if (text.start[0] == ',')
        return 1;
    if (text.start[0] == '"') {
        struct span string = span_head(text, json_string_length(text));
        copy_string(out, string);
        return string.length;
    }
    buffer_add_text(out, "null");
    return text.start[0] == 'N' ? strlen("NaN") : strlen("Infinity") + (text.start[0] == '-');
}

cJSON *json_parse_mended(struct span value, struct buffer *scratch)
{
    buffer_truncate(scratch, 0);
    for (size_t sound; (sound = find_flaw(value)) != NOT_FOUND;) {
        buffer_add(scratch, span_head(value, sound));
        value = span_from(value, sound + copy_mended(scratch, span_from(value, sound)));
    }
    if (scratch->length) {
        buffer_add(scratch, value);
        value = buffer_span(scratch);
    }
    const char *end;
    cJSON *parsed = cJSON_ParseWithLengthOpts(value.start, value.length, &end, false);
    if (!parsed || end == value.start + value.length)
        return parsed;
    cJSON_Delete(parsed); /* it took "1.2.3" for 1.2 */
    return NULL;
}
