#include "input/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "input/json_mend.h"

enum { FIRST_LOOK = 4096 };

struct json json_open(struct input *in, struct error *err)
{
    return (struct json){ .in = in, .err = err };
}

bool json_close(struct json *json)
{
    cJSON_Delete(json->record);
    buffer_free(&json->key);
    buffer_free(&json->mended);
    return !json->failed;
}

void json_fail(struct json *json, const char *format, ...)
{
    if (json->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);
    error_set(json->err, 0, "at byte %" PRIu64 ": %s", input_offset(json->in), message);
    free(message);
    json->failed = true;
}

char json_peek(struct json *json)
{
    for (struct span bytes; !json->failed && (bytes = input_peek(json->in, 1)).length;) {
        size_t blanks = strspn(bytes.start, " \t\r\n");
        input_consume(json->in, blanks);
        if (blanks < bytes.length)
            return bytes.start[blanks];
    }
    return '\0';
}

static void fail_unexpected(struct json *json, const char *expected)
{
    if (json_peek(json) == '\0' && input_peek(json->in, 1).length == 0)
        json_fail(json, "the JSON is cut short");
    else
        json_fail(json, "the JSON is damaged: expected %s", expected);
}

static bool take(struct json *json, char wanted)
{
    if (json_peek(json) != wanted)
        return false;
    input_consume(json->in, 1);
    return true;
}

/* Consumes one value, and leaves it in `mended`. */
static bool take_value(struct json *json)
{
    json_peek(json);
    for (size_t wanted = FIRST_LOOK; !json->failed;) {
        struct span bytes = input_peek(json->in, wanted);
        size_t used;
        enum mending result = json_mend(bytes, input_exhausted(json->in),
                                        NESTING_LIMIT - json->depth, &json->mended, &used);
        if (result == MEND_DONE) {
            input_consume(json->in, used);
            json->expects_comma = true;
            return true;
        }
        if (result == MEND_NEEDS_MORE && !input_exhausted(json->in)) {
            if (bytes.length > JSON_RECORD_LIMIT)
                json_fail(json, "a JSON record is larger than the limit of 256 MiB");
            wanted =
                bytes.length < JSON_RECORD_LIMIT / 2 ? bytes.length * 2 : JSON_RECORD_LIMIT + 1;
            continue;
        }
        input_consume(json->in, result == MEND_NEEDS_MORE ? bytes.length : used);
        if (result == MEND_TOO_DEEP)
            json_fail(json, "the JSON nests deeper than the limit of 1,000");
        fail_unexpected(json, "a value");
    }
    return false;
}

static bool enter(struct json *json, char bracket)
{
    if (!take(json, bracket)) {
        json_skip(json);
        return false;
    }
    json->expects_comma = false;
    if (++json->depth > NESTING_LIMIT)
        json_fail(json, "the JSON nests deeper than the limit of 1,000");
    return !json->failed;
}

bool json_enter_object(struct json *json)
{
    return enter(json, '{');
}

bool json_enter_array(struct json *json)
{
    return enter(json, '[');
}

/* Allows a comma before the closing bracket, which streaming writers leave. */
static bool next_element(struct json *json, char closing)
{
    bool separated = !json->expects_comma || take(json, ',');
    json->expects_comma = take(json, closing);
    if (json->expects_comma) {
        json->depth--;
        return false;
    }
    if (!separated)
        fail_unexpected(json, "a comma or a closing bracket");
    return !json->failed;
}

bool json_next_item(struct json *json)
{
    return next_element(json, ']');
}

static cJSON *parse_mended(struct json *json)
{
    cJSON *value = cJSON_ParseWithLength(json->mended.bytes, json->mended.length);
    if (!value)
        json_fail(json, "the JSON before this is damaged, or too large for memory");
    return value;
}

bool json_next_key(struct json *json, struct span *key)
{
    if (!next_element(json, '}'))
        return false;
    if (json_peek(json) != '"')
        fail_unexpected(json, "a key");
    if (!take_value(json))
        return false;
    buffer_truncate(&json->key, 0);
    struct span quoted = buffer_span(&json->mended);
    if (span_find_byte(quoted, '\\') == NOT_FOUND) {
        buffer_add(&json->key, span_from(span_head(quoted, quoted.length - 1), 1));
    } else {
        cJSON *text = parse_mended(json);
        buffer_add_text(&json->key, cJSON_GetStringValue(text));
        cJSON_Delete(text);
    }
    *key = buffer_span(&json->key);
    if (!take(json, ':'))
        fail_unexpected(json, "a colon");
    return !json->failed;
}

const cJSON *json_record(struct json *json)
{
    cJSON_Delete(json->record);
    json->record = take_value(json) ? parse_mended(json) : NULL;
    return json->record;
}

void json_skip(struct json *json)
{
    char next = json_peek(json);
    struct span key;
    if (next != '{' && next != '[')
        take_value(json);
    else if (enter(json, next))
        while (next == '{' ? json_next_key(json, &key) : json_next_item(json))
            json_skip(json);
}

const cJSON *json_member(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

double json_number(const cJSON *object, const char *key)
{
    double number = cJSON_GetNumberValue(json_member(object, key));
    return isfinite(number) ? number : NAN;
}

struct span json_text(const cJSON *object, const char *key)
{
    return span_of(cJSON_GetStringValue(json_member(object, key)));
}
