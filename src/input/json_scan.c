#include "input/json_scan.h"

#include "base/memory.h"

/* Which of the filter's keys apply to an object. */
enum level { LEVEL_UNWANTED, LEVEL_OUTER, LEVEL_INNER };

/* The place is not kept here but passed and returned, so that it stays in a register. A fault
 * gives NULL. */
struct scanner {
    const char *end;
    struct scan_options options;
    enum scanning result;
    const char *fault;
};

static const char *stop(struct scanner *scanner, const char *at, enum scanning result)
{
    scanner->fault = at;
    scanner->result = at == scanner->end ? SCAN_NEEDS_MORE : result;
    return NULL;
}

static inline bool is_at(const struct scanner *scanner, const char *at, char wanted)
{
    return at < scanner->end && *at == wanted;
}

/* Indentation is half of many files, so it goes in strides. */
static inline const char *skip_blanks(const struct scanner *scanner, const char *at)
{
    const char *end = scanner->end;
    while (at < end && *at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        for (at++; end - at >= 4 && memcmp(at, "    ", 4) == 0;)
            at += 4;
    return at;
}

/* NULL if the string is open. */
static inline const char *string_end(const char *quote, const char *end)
{
    while ((quote = memchr(quote + 1, '"', (size_t)(end - quote - 1)))) {
        const char *backslashes = quote;
        while (backslashes[-1] == '\\')
            backslashes--;
        if ((quote - backslashes) % 2 == 0)
            return quote + 1;
    }
    return NULL;
}

size_t json_string_length(struct span text)
{
    const char *end = string_end(text.start, text.start + text.length);
    return end ? (size_t)(end - text.start) : NOT_FOUND;
}

static inline const char *scan_string(struct scanner *scanner, const char *at)
{
    const char *end = string_end(at, scanner->end);
    return end ? end : stop(scanner, at, SCAN_NEEDS_MORE);
}

static inline bool is_number_byte(char byte)
{
    return (byte >= '0' && byte <= '9') || byte == '.' || byte == '-' || byte == '+' ||
           byte == 'e' || byte == 'E';
}

static inline const char *scan_number(struct scanner *scanner, const char *start)
{
    const char *at = start + 1;
    while (at < scanner->end && is_number_byte(*at))
        at++;
    return at < scanner->end || scanner->options.last ? at : stop(scanner, start, SCAN_NEEDS_MORE);
}

static const char *scan_word(struct scanner *scanner, const char *at)
{
    static const char *const words[] = { "false", "true", "null", "NaN", "Infinity", "-Infinity" };
    struct span text = { at, (size_t)(scanner->end - at) };
    for (size_t i = 0; i < COUNT(words); i++) {
        if (words[i][0] != *at)
            continue;
        struct span word = span_of(words[i]);
        if (span_equal(span_head(text, word.length), span_head(word, text.length)))
            return text.length < word.length ? stop(scanner, at, SCAN_NEEDS_MORE)
                                             : at + word.length;
    }
    return *at == '-' ? scan_number(scanner, at) : stop(scanner, at, SCAN_DAMAGED);
}

/* Few keys share a class, so most members are passed over without a comparison. A quote follows
 * even an empty key. */
static inline size_t class_of(struct span key)
{
    return (key.length * 7 + (unsigned char)key.start[key.length / 2]) % JSON_KEY_CLASSES;
}

struct json_sieve json_sieve_for(const struct json_filter *filter)
{
    size_t outer_count = filter->inner.length ? filter->inner_from : filter->count;
    struct json_sieve sieve = { filter, .outer_keys = (1U << outer_count) - 1 };
    for (size_t i = 0; i < filter->count; i++)
        sieve.classes[class_of(filter->keys[i])] |= 1U << i;
    return sieve;
}

static inline bool is_zero(struct span value)
{
    return value.length == 3   ? memcmp(value.start, "0.0", 3) == 0
           : value.length == 2 ? memcmp(value.start, "[]", 2) == 0
                               : value.length == 1 && value.start[0] == '0';
}

static inline void note_member(struct json_sieve *sieve, enum level level, struct span key,
                               struct span value)
{
    if (sieve->filter->drops_zeros && is_zero(value))
        return;
    uint32_t of_level = level == LEVEL_OUTER ? sieve->outer_keys : ~sieve->outer_keys;
    for (uint32_t keys = sieve->classes[class_of(key)] & of_level; keys; keys &= keys - 1) {
        int i = __builtin_ctz(keys);
        if (span_equal(key, sieve->filter->keys[i])) {
            sieve->found |= 1U << i;
            sieve->written[i] = value;
            return;
        }
    }
}

static const char *scan_container(struct scanner *scanner, const char *at, int depth,
                                  enum level level);

static inline __attribute__((always_inline)) const char *
scan_value(struct scanner *scanner, const char *at, int depth, enum level level)
{
    if (at == scanner->end)
        return stop(scanner, at, SCAN_NEEDS_MORE);
    if (*at >= '0' && *at <= '9')
        return scan_number(scanner, at);
    if (*at == '"')
        return scan_string(scanner, at);
    return *at == '{' || *at == '[' ? scan_container(scanner, at, depth + 1, level)
                                    : scan_word(scanner, at);
}

static inline const char *scan_member(struct scanner *scanner, const char *quote, int depth,
                                      enum level level)
{
    const char *at = is_at(scanner, quote, '"') ? scan_string(scanner, quote)
                                                : stop(scanner, quote, SCAN_DAMAGED);
    if (!at)
        return NULL;
    struct span key = { quote + 1, (size_t)(at - quote) - 2 };
    at = skip_blanks(scanner, at);
    if (!is_at(scanner, at, ':'))
        return stop(scanner, at, SCAN_DAMAGED);
    const char *value = skip_blanks(scanner, at + 1);
    struct json_sieve *sieve = scanner->options.sieve;
    bool is_inner = level == LEVEL_OUTER && is_at(scanner, value, '{') && key.length &&
                    span_equal(key, sieve->filter->inner);
    at = scan_value(scanner, value, depth, is_inner ? LEVEL_INNER : LEVEL_UNWANTED);
    if (at && level != LEVEL_UNWANTED)
        note_member(sieve, level, key, (struct span){ value, (size_t)(at - value) });
    return at;
}

/* Allows a comma before the closing bracket. */
static const char *scan_container(struct scanner *scanner, const char *at, int depth,
                                  enum level level)
{
    if (depth > scanner->options.depth_limit)
        return stop(scanner, at, SCAN_TOO_DEEP);
    char closing = *at == '{' ? '}' : ']';
    do {
        at = skip_blanks(scanner, at + 1);
        if (is_at(scanner, at, closing))
            break;
        at = closing == '}' ? scan_member(scanner, at, depth, level)
                            : scan_value(scanner, at, depth, LEVEL_UNWANTED);
        if (!at)
            return NULL;
        at = skip_blanks(scanner, at);
    } while (is_at(scanner, at, ','));
    return is_at(scanner, at, closing) ? at + 1 : stop(scanner, at, SCAN_DAMAGED);
}

enum scanning json_scan(struct span bytes, struct scan_options options, size_t *used)
{
    struct scanner scanner = { bytes.start + bytes.length, options, SCAN_DONE };
    if (options.sieve)
        options.sieve->found = 0;
    const char *end = scan_value(&scanner, skip_blanks(&scanner, bytes.start), 0,
                                 options.sieve ? LEVEL_OUTER : LEVEL_UNWANTED);
    *used = (size_t)((end ? end : scanner.fault) - bytes.start);
    return scanner.result;
}
