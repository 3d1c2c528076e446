#include "input/json_mend.h"

#include <stdlib.h>

#include "base/memory.h"

enum { UNICODE_ESCAPE_LENGTH = 6 };

struct mender {
    const char *at, *end;
    struct mend_options options;
};

static struct span rest(const struct mender *mender)
{
    return (struct span){ mender->at, (size_t)(mender->end - mender->at) };
}

static void copy(struct buffer *out, struct span bytes)
{
    if (out)
        buffer_add(out, bytes);
}

/* False when the bytes run out. Indentation is half of many files, so it goes in strides. */
static inline bool skip_blanks(struct mender *mender)
{
    const char *at = mender->at, *end = mender->end;
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        for (at++; end - at >= 4 && memcmp(at, "    ", 4) == 0;)
            at += 4;
    mender->at = at;
    return at < end;
}

size_t json_string_length(struct span text)
{
    const char *end = text.start + text.length;
    for (const char *quote = text.start;
         (quote = memchr(quote + 1, '"', (size_t)(end - quote - 1)));) {
        const char *backslashes = quote;
        while (backslashes[-1] == '\\')
            backslashes--;
        if ((quote - backslashes) % 2 == 0)
            return (size_t)(quote + 1 - text.start);
    }
    return NOT_FOUND;
}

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
    for (size_t plain; out && (plain = span_find_byte(string, '\\')) != NOT_FOUND;) {
        buffer_add(out, span_head(string, plain));
        string = span_from(string, plain + copy_escape(out, span_from(string, plain)));
    }
    copy(out, string);
}

static inline bool take_string(struct mender *mender, struct span *string)
{
    *string = (struct span){ mender->at, json_string_length(rest(mender)) };
    if (string->length == NOT_FOUND)
        return false;
    mender->at += string->length;
    return true;
}

static bool is_number_byte(char byte)
{
    return (byte >= '0' && byte <= '9') || byte == '.' || byte == '-' || byte == '+' ||
           byte == 'e' || byte == 'E';
}

static enum mending mend_number(struct mender *mender, struct buffer *out)
{
    const char *start = mender->at, *at = start;
    while (at < mender->end && is_number_byte(*at))
        at++;
    if (at == mender->end && !mender->options.last)
        return MEND_NEEDS_MORE;
    copy(out, (struct span){ start, (size_t)(at - start) });
    mender->at = at;
    return MEND_DONE;
}

static enum mending mend_word(struct mender *mender, struct buffer *out)
{
    static const struct {
        const char *written, *mended;
    } words[] = {
        { "false", "false" }, { "true", "true" },     { "null", "null" },
        { "NaN", "null" },    { "Infinity", "null" }, { "-Infinity", "null" },
    };
    struct span text = rest(mender);
    for (size_t i = 0; i < COUNT(words); i++) {
        struct span word = span_of(words[i].written);
        if (!span_equal(span_head(text, word.length), span_head(word, text.length)))
            continue;
        if (text.length < word.length)
            return MEND_NEEDS_MORE;
        copy(out, span_of(words[i].mended));
        mender->at += word.length;
        return MEND_DONE;
    }
    return *mender->at == '-' ? mend_number(mender, out) : MEND_DAMAGED;
}

static bool starts_with_zero(struct span value)
{
    if (span_starts_with(value, "[]"))
        return true;
    return (span_take_prefix(&value, "0.0") || span_take_prefix(&value, "0")) && value.length &&
           !is_number_byte(value.start[0]);
}

size_t json_filter_find(const struct json_filter *filter, struct span key)
{
    for (size_t i = 0; i < filter->count; i++) {
        struct span wanted = filter->keys[i];
        if (key.length == wanted.length && key.start[0] == wanted.start[0] &&
            span_equal(key, wanted))
            return i;
    }
    return NOT_FOUND;
}

static bool is_kept(const struct json_filter *filter, struct span quoted_key, struct span value)
{
    struct span key = { quoted_key.start + 1, quoted_key.length - 2 };
    return !filter || (!(filter->drops_zeros && starts_with_zero(value)) &&
                       json_filter_find(filter, key) != NOT_FOUND);
}

static enum mending mend_value(struct mender *mender, int depth, struct buffer *out);

static enum mending mend_member(struct mender *mender, int depth, struct buffer *out)
{
    struct span key;
    if (*mender->at != '"')
        return MEND_DAMAGED;
    if (!take_string(mender, &key) || !skip_blanks(mender))
        return MEND_NEEDS_MORE;
    if (*mender->at != ':')
        return MEND_DAMAGED;
    mender->at++;
    if (!skip_blanks(mender))
        return MEND_NEEDS_MORE;
    if (!out || !is_kept(mender->options.filter, key, rest(mender)))
        return mend_value(mender, depth, NULL);
    copy_string(out, key);
    copy(out, SPAN(":"));
    return mend_value(mender, depth, out);
}

/* Every element that is kept is followed by a comma, and the last comma becomes the bracket. */
static void close_copy(struct buffer *out, char closing)
{
    if (out && out->bytes[out->length - 1] == ',')
        out->length--;
    copy(out, (struct span){ &closing, 1 });
}

static enum mending mend_container(struct mender *mender, int depth, struct buffer *out)
{
    if (depth > mender->options.depth_limit)
        return MEND_TOO_DEEP;
    char closing = *mender->at == '{' ? '}' : ']';
    copy(out, (struct span){ mender->at++, 1 });
    while (skip_blanks(mender)) {
        if (*mender->at == closing) {
            mender->at++;
            close_copy(out, closing);
            return MEND_DONE;
        }
        size_t before = out ? out->length : 0;
        enum mending result =
            closing == '}' ? mend_member(mender, depth, out) : mend_value(mender, depth, out);
        if (result != MEND_DONE)
            return result;
        if (out && out->length > before)
            copy(out, SPAN(","));
        if (!skip_blanks(mender))
            break;
        if (*mender->at == ',')
            mender->at++;
        else if (*mender->at != closing)
            return MEND_DAMAGED;
    }
    return MEND_NEEDS_MORE;
}

static enum mending mend_value(struct mender *mender, int depth, struct buffer *out)
{
    char first = *mender->at;
    if (first >= '0' && first <= '9')
        return mend_number(mender, out);
    if (first == '{' || first == '[')
        return mend_container(mender, depth + 1, out);
    if (first != '"')
        return mend_word(mender, out);
    struct span string;
    if (!take_string(mender, &string))
        return MEND_NEEDS_MORE;
    copy_string(out, string);
    return MEND_DONE;
}

enum mending json_mend(struct span bytes, struct mend_options options, struct buffer *out,
                       size_t *used)
{
    struct mender mender = { bytes.start, bytes.start + bytes.length, options };
    if (out)
        buffer_truncate(out, 0);
    enum mending result = skip_blanks(&mender) ? mend_value(&mender, 0, out) : MEND_NEEDS_MORE;
    *used = (size_t)(mender.at - bytes.start);
    return result;
}
