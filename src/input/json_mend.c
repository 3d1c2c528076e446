#include "input/json_mend.h"

#include <stdlib.h>

#include "base/memory.h"

enum { UNICODE_ESCAPE_LENGTH = 6 };

/* Which of the filter's keys apply to an object. */
enum level { LEVEL_UNWANTED, LEVEL_OUTER, LEVEL_INNER };

struct mender {
    const char *at, *end;
    struct mend_options options;
    struct buffer *out;
};

static struct span rest(const struct mender *mender)
{
    return (struct span){ mender->at, (size_t)(mender->end - mender->at) };
}

static inline void copy(const struct mender *mender, struct span bytes)
{
    if (mender->out)
        buffer_add(mender->out, bytes);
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
    for (size_t plain; (plain = span_find_byte(string, '\\')) != NOT_FOUND;) {
        buffer_add(out, span_head(string, plain));
        string = span_from(string, plain + copy_escape(out, span_from(string, plain)));
    }
    buffer_add(out, string);
}

static inline enum mending mend_string(struct mender *mender)
{
    struct span string = { mender->at, json_string_length(rest(mender)) };
    if (string.length == NOT_FOUND)
        return MEND_NEEDS_MORE;
    if (mender->out)
        copy_string(mender->out, string);
    mender->at += string.length;
    return MEND_DONE;
}

static inline bool is_number_byte(char byte)
{
    return (byte >= '0' && byte <= '9') || byte == '.' || byte == '-' || byte == '+' ||
           byte == 'e' || byte == 'E';
}

static inline enum mending mend_number(struct mender *mender)
{
    const char *start = mender->at, *at = start;
    while (at < mender->end && is_number_byte(*at))
        at++;
    if (at == mender->end && !mender->options.last)
        return MEND_NEEDS_MORE;
    copy(mender, (struct span){ start, (size_t)(at - start) });
    mender->at = at;
    return MEND_DONE;
}

static enum mending mend_word(struct mender *mender)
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
        copy(mender, span_of(words[i].mended));
        mender->at += word.length;
        return MEND_DONE;
    }
    return *mender->at == '-' ? mend_number(mender) : MEND_DAMAGED;
}

static bool is_zero(struct span value)
{
    return span_is(value, "0.0") || span_is(value, "0") || span_is(value, "[]");
}

/* Keys are short, and a loop compares them sooner than memcmp is called. */
static inline bool is_key(struct span key, struct span wanted)
{
    if (key.length != wanted.length)
        return false;
    size_t same = 0;
    while (same < key.length && key.start[same] == wanted.start[same])
        same++;
    return same == key.length;
}

static void note_member(const struct mender *mender, enum level level, struct span key,
                        struct span value)
{
    const struct json_filter *filter = mender->options.filter;
    if (filter->drops_zeros && is_zero(value))
        return;
    size_t end = level == LEVEL_OUTER && filter->inner.length ? filter->inner_from : filter->count;
    for (size_t i = level == LEVEL_INNER ? filter->inner_from : 0; i < end; i++) {
        if (is_key(key, filter->keys[i])) {
            mender->options.members[i] = value;
            return;
        }
    }
}

static inline enum mending mend_value(struct mender *mender, int depth, enum level level);

static inline enum mending mend_member(struct mender *mender, int depth, enum level level)
{
    const char *quote = mender->at;
    if (*quote != '"')
        return MEND_DAMAGED;
    if (mend_string(mender) != MEND_DONE)
        return MEND_NEEDS_MORE;
    struct span key = { quote + 1, (size_t)(mender->at - quote) - 2 };
    if (!skip_blanks(mender))
        return MEND_NEEDS_MORE;
    if (*mender->at != ':')
        return MEND_DAMAGED;
    copy(mender, (struct span){ mender->at++, 1 });
    if (!skip_blanks(mender))
        return MEND_NEEDS_MORE;
    const char *value = mender->at;
    bool is_inner =
        level == LEVEL_OUTER && key.length && is_key(key, mender->options.filter->inner);
    enum mending result = mend_value(mender, depth, is_inner ? LEVEL_INNER : LEVEL_UNWANTED);
    if (level != LEVEL_UNWANTED)
        note_member(mender, level, key, (struct span){ value, (size_t)(mender->at - value) });
    return result;
}

/* Allows a comma before the closing bracket, and leaves it out of the copy. */
static enum mending mend_container(struct mender *mender, int depth, enum level level)
{
    if (depth > mender->options.depth_limit)
        return MEND_TOO_DEEP;
    char closing = *mender->at == '{' ? '}' : ']';
    copy(mender, (struct span){ mender->at++, 1 });
    for (bool is_first = true; skip_blanks(mender); is_first = false) {
        if (*mender->at == closing) {
            copy(mender, (struct span){ mender->at++, 1 });
            return MEND_DONE;
        }
        if (!is_first)
            copy(mender, SPAN(","));
        enum mending result = closing == '}' ? mend_member(mender, depth, level)
                                             : mend_value(mender, depth, LEVEL_UNWANTED);
        if (result != MEND_DONE)
            return result;
        if (!skip_blanks(mender))
            break;
        if (*mender->at == ',')
            mender->at++;
        else if (*mender->at != closing)
            return MEND_DAMAGED;
    }
    return MEND_NEEDS_MORE;
}

static inline enum mending mend_value(struct mender *mender, int depth, enum level level)
{
    char first = *mender->at;
    if (first >= '0' && first <= '9')
        return mend_number(mender);
    if (first == '{' || first == '[')
        return mend_container(mender, depth + 1, level);
    return first == '"' ? mend_string(mender) : mend_word(mender);
}

enum mending json_mend(struct span bytes, struct mend_options options, struct buffer *out,
                       size_t *used)
{
    struct mender mender = { bytes.start, bytes.start + bytes.length, options, out };
    if (out)
        buffer_truncate(out, 0);
    if (options.filter)
        memset(options.members, 0, options.filter->count * sizeof *options.members);
    enum level level = options.filter ? LEVEL_OUTER : LEVEL_UNWANTED;
    enum mending result = skip_blanks(&mender) ? mend_value(&mender, 0, level) : MEND_NEEDS_MORE;
    *used = (size_t)(mender.at - bytes.start);
    return result;
}
