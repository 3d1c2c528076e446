#include "input/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { FIRST_LOOK = 4096 };

struct json json_open(struct input *in, struct error *err)
{
    return (struct json){ .in = in, .err = err };
}

bool json_close(struct json *json)
{
    for (size_t i = 0; i < JSON_FILTER_LIMIT; i++) {
        buffer_free(&json->picked[i].written);
        cJSON_Delete(json->picked[i].value);
    }
    cJSON_Delete(json->record);
    buffer_free(&json->key);
    buffer_free(&json->member);
    buffer_free(&json->mended);
    return !json->failed;
}

void json_fail(struct json *json, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);
    json_refuse(json, "at byte %" PRIu64 ": %s", input_offset(json->in), message);
    free(message);
}

void json_refuse(struct json *json, const char *format, ...)
{
    if (json->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);
    error_set(json->err, 0, "%s", message);
    free(message);
    json->failed = true;
}

char json_peek(struct json *json)
{
    for (struct span bytes; !json->failed && (bytes = input_peek(json->in, 1)).length;) {
        if (bytes.start[0] > ' ')
            return bytes.start[0];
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
        json_fail(json, "the JSON is cut short; copy or record the profile again");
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

/* Consumes one value. `options` need only give the filter, if there is one. */
static bool take_value(struct json *json, struct mend_options options, struct buffer *out)
{
    json_peek(json);
    for (size_t wanted = FIRST_LOOK; !json->failed;) {
        struct span bytes = input_peek(json->in, wanted);
        size_t used;
        options.last = input_exhausted(json->in);
        options.depth_limit = NESTING_LIMIT - json->depth;
        enum mending result = json_mend(bytes, options, out, &used);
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
        fail_unexpected(json, "a value, or its end");
    }
    return false;
}

/* Leaves the value in `mended`. */
static bool take_copy(struct json *json)
{
    return take_value(json, (struct mend_options){ 0 }, &json->mended);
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

bool json_next_object_in_open_array(struct json *json)
{
    bool separated = take(json, ',') || !json->expects_comma;
    if (json_peek(json) != '{')
        return false;
    if (!separated)
        fail_unexpected(json, "a comma or a closing bracket");
    return separated;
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
    if (!take_copy(json))
        return false;
    buffer_truncate(&json->key, 0);
    struct span quoted = buffer_span(&json->mended);
    if (span_find_byte(quoted, '\\') == NOT_FOUND) {
        buffer_add(&json->key, span_from(span_head(quoted, quoted.length - 1), 1));
    } else {
        cJSON *text = parse_mended(json);
        buffer_add(&json->key, json_as_text(text));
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
    json->record = take_copy(json) ? parse_mended(json) : NULL;
    return json->record;
}

/* Adds a member's value to the array in `mended`, unless it is the same as last time. */
static bool add_if_changed(struct json *json, struct json_picked *picked, struct span written)
{
    if (written.length == 0 || span_equal(written, buffer_span(&picked->written)))
        return false;
    buffer_truncate(&picked->written, 0);
    buffer_add(&picked->written, written);
    buffer_add_byte(&json->mended, json->mended.length ? ',' : '[');
    struct mend_options options = { .last = true, .depth_limit = NESTING_LIMIT };
    size_t used;
    json_mend(written, options, &json->member, &used);
    buffer_add(&json->mended, buffer_span(&json->member));
    return true;
}

void json_pick(struct json *json, const struct json_filter *filter, const cJSON **members)
{
    struct span written[JSON_FILTER_LIMIT];
    size_t changed[JSON_FILTER_LIMIT], changed_count = 0;
    take_value(json, (struct mend_options){ .filter = filter, .members = written }, NULL);
    buffer_truncate(&json->mended, 0);
    for (size_t i = 0; !json->failed && i < filter->count; i++)
        if (add_if_changed(json, &json->picked[i], written[i]))
            changed[changed_count++] = i;
    if (changed_count) {
        buffer_add_byte(&json->mended, ']');
        cJSON *values = parse_mended(json);
        for (size_t i = 0; i < changed_count; i++) {
            cJSON_Delete(json->picked[changed[i]].value);
            json->picked[changed[i]].value = cJSON_DetachItemFromArray(values, 0);
        }
        cJSON_Delete(values);
    }
    for (size_t i = 0; i < filter->count; i++)
        members[i] = !json->failed && written[i].length ? json->picked[i].value : NULL;
}

/* Goes element by element, so that a long array need not be at hand all at once. */
void json_skip(struct json *json)
{
    char next = json_peek(json);
    struct span key;
    if (next != '{' && next != '[')
        take_value(json, (struct mend_options){ 0 }, NULL);
    else if (enter(json, next))
        while (next == '{' ? json_next_key(json, &key) : json_next_item(json))
            take_value(json, (struct mend_options){ 0 }, NULL);
}

double json_read_number(struct json *json)
{
    uint64_t whole;
    if (!take_copy(json))
        return NAN;
    if (span_to_u64(buffer_span(&json->mended), &whole))
        return (double)whole;
    cJSON *value = parse_mended(json);
    double number = json_as_number(value);
    cJSON_Delete(value);
    return number;
}

void json_read_numbers(struct json *json, json_numbers *numbers)
{
    for (JSON_ITEMS(json))
        ARRAY_PUSH(*numbers, json_read_number(json));
}

const cJSON *json_member(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const cJSON *json_item(const cJSON *array, int index)
{
    return cJSON_IsArray(array) ? cJSON_GetArrayItem(array, index) : NULL;
}

double json_as_number(const cJSON *value)
{
    double number = cJSON_GetNumberValue(value);
    if (cJSON_IsString(value) && !span_to_double(json_as_text(value), &number))
        return NAN;
    return isfinite(number) ? number : NAN;
}

struct span json_as_text(const cJSON *value)
{
    return span_of(cJSON_GetStringValue(value));
}

double json_number(const cJSON *object, const char *key)
{
    return json_as_number(json_member(object, key));
}

struct span json_text(const cJSON *object, const char *key)
{
    return json_as_text(json_member(object, key));
}

uint32_t json_index(double number, size_t count)
{
    bool fits = number >= 0 && number < (double)count && number < NO_ID;
    return fits && (uint32_t)number == number ? (uint32_t)number : NO_ID;
}

uint32_t json_line_number(double number)
{
    return number >= 1 && number <= INT32_MAX ? (uint32_t)number : 0;
}
