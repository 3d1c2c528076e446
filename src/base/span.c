#include "base/span.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/memory.h"

static bool is_blank(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static size_t offset_in(struct span text, const char *found)
{
    return found ? (size_t)(found - text.start) : NOT_FOUND;
}

bool span_is_ignoring_case(struct span text, const char *wanted)
{
    return text.length == strlen(wanted) &&
           (text.length == 0 || strncasecmp(text.start, wanted, text.length) == 0);
}

size_t span_find(struct span text, const char *wanted)
{
    if (text.length == 0)
        return NOT_FOUND;
    return offset_in(text, memmem(text.start, text.length, wanted, strlen(wanted)));
}

size_t span_find_byte(struct span text, char wanted)
{
    return text.length ? offset_in(text, memchr(text.start, wanted, text.length)) : NOT_FOUND;
}

size_t span_find_last_byte(struct span text, char wanted)
{
    for (size_t at = text.length; at-- > 0;)
        if (text.start[at] == wanted)
            return at;
    return NOT_FOUND;
}

size_t span_count_byte(struct span text, char wanted)
{
    size_t count = 0;
    for (size_t at = 0; at < text.length; at++)
        count += text.start[at] == wanted;
    return count;
}

bool span_contains(struct span text, const char *wanted)
{
    return span_find(text, wanted) != NOT_FOUND;
}

struct span span_trim(struct span text)
{
    while (text.length && is_blank(text.start[0]))
        text = span_from(text, 1);
    while (text.length && is_blank(text.start[text.length - 1]))
        text.length--;
    return text;
}

char *span_dup(struct span text)
{
    char *copy = xcalloc(text.length + 1, 1);
    if (text.length)
        memcpy(copy, text.start, text.length);
    return copy;
}

static bool split_at(struct span text, size_t at, struct span *before, struct span *after)
{
    if (at == NOT_FOUND)
        return false;
    *before = span_head(text, at);
    *after = span_from(text, at + 1);
    return true;
}

bool span_split(struct span text, char separator, struct span *before, struct span *after)
{
    return split_at(text, span_find_byte(text, separator), before, after);
}

bool span_split_last(struct span text, char separator, struct span *before, struct span *after)
{
    return split_at(text, span_find_last_byte(text, separator), before, after);
}

bool span_next_field(struct span *rest, char separator, struct span *field)
{
    if (rest->length == 0)
        return false;
    if (!span_split(*rest, separator, field, rest)) {
        *field = *rest;
        *rest = span_from(*rest, rest->length);
    }
    return true;
}

bool span_next_line(struct span *rest, struct span *line)
{
    if (!span_next_field(rest, '\n', line))
        return false;
    while (line->length && line->start[line->length - 1] == '\r')
        line->length--;
    return true;
}

bool span_next_word(struct span *rest, struct span *word)
{
    size_t start = 0;
    while (start < rest->length && is_blank(rest->start[start]))
        start++;
    size_t end = start;
    while (end < rest->length && !is_blank(rest->start[end]))
        end++;
    *word = span_from(span_head(*rest, end), start);
    *rest = span_from(*rest, end);
    return word->length > 0;
}

bool span_to_u64(struct span text, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned digit = (unsigned)(text.start[i] - '0');
        if (digit > 9 || __builtin_mul_overflow(sum, 10U, &sum) ||
            __builtin_add_overflow(sum, digit, &sum))
            return false;
    }
    *value = sum;
    return text.length > 0;
}

bool span_to_u32(struct span text, uint32_t *value)
{
    uint64_t wide;
    if (!span_to_u64(text, &wide) || wide > UINT32_MAX)
        return false;
    *value = (uint32_t)wide;
    return true;
}

/* Digits with at most one point. While they and the power of ten are exact as doubles, one division
 * rounds as strtod does, and much sooner. */
static bool to_short_decimal(struct span text, double *value)
{
    enum { LONGEST = 19 }; /* so that neither integer overflows */
    if (text.length > LONGEST)
        return false;
    uint64_t digits = 0, scale = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned digit = (unsigned)(text.start[i] - '0');
        if (digit <= 9) {
            digits = digits * 10 + digit;
            scale *= 10;
        } else if (text.start[i] == '.' && i > 0 && scale == 0) {
            scale = 1;
        } else {
            return false;
        }
    }
    if (text.length == 0 || (scale && digits > (uint64_t)1 << DBL_MANT_DIG))
        return false;
    *value = scale ? (double)digits / (double)scale : (double)digits;
    return true;
}

bool span_to_double(struct span text, double *value)
{
    if (to_short_decimal(text, value))
        return true;
    char digits[64];
    if (text.length == 0 || text.length >= sizeof digits)
        return false;
    memcpy(digits, text.start, text.length);
    digits[text.length] = '\0';
    if (strspn(digits, "0123456789+-.eE") != text.length)
        return false;
    char *end;
    *value = strtod(digits, &end);
    return *end == '\0' && isfinite(*value);
}
