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
    for (size_t i = 0; i < JSON_FILTER_LIMIT; i++) {
        buffer_free(&json->picked[i].text);
        cJSON_Delete(json->picked[i].parsed);
    }
    cJSON_Delete(json->record);
    buffer_free(&json->key);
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

/* Consumes one value, and gives it as written until the next peek. Empty on failure. */
static struct span take_value(struct json *json, struct json_sieve *sieve)
{
    json_peek(json);
    for (size_t wanted = FIRST_LOOK; !json->failed;) {
        struct span bytes = input_peek(json->in, wanted);
        struct scan_options options = { input_exhausted(json->in), NESTING_LIMIT - json->depth,
                                        sieve };
        size_t used;
        enum scanning result = json_scan(bytes, options, &used);
        if (result == SCAN_DONE) {
            input_consume(json->in, used);
            json->expects_comma = true;
            return span_head(bytes, used);
        }
        if (result == SCAN_NEEDS_MORE && !options.last) {
            if (bytes.length > JSON_RECORD_LIMIT)
                json_fail(json, "a JSON record is larger than the limit of 256 MiB");
            wanted =
                bytes.length < JSON_RECORD_LIMIT / 2 ? bytes.length * 2 : JSON_RECORD_LIMIT + 1;
            continue;
        }
        input_consume(json->in, result == SCAN_NEEDS_MORE ? bytes.length : used);
        if (result == SCAN_TOO_DEEP)
            json_fail(json, "the JSON nests deeper than the limit of 1,000");
        fail_unexpected(json, "a value, or its end");
    }
    return SPAN("");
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

static cJSON *parse(struct json *json, struct span written)
{
    cJSON *value = json->failed ? NULL : json_parse_mended(written, &json->mended);
    if (!value)
        json_fail(json, "the JSON before this is damaged, or too large for memory");
    return value;
}

static bool is_plain_string(struct span written)
{
    return span_starts_with(written, "\"") && span_find_byte(written, '\\') == NOT_FOUND;
}

static void copy_unquoted(struct buffer *out, struct span string)
{
    buffer_truncate(out, 0);
    buffer_add(out, (struct span){ string.start + 1, string.length - 2 });
}

bool json_next_key(struct json *json, struct span *key)
{
    if (!next_element(json, '}'))
        return false;
    if (json_peek(json) != '"')
        fail_unexpected(json, "a key");
    struct span written = take_value(json, NULL);
    if (is_plain_string(written)) {
        copy_unquoted(&json->key, written);
    } else {
        cJSON *text = parse(json, written);
        buffer_truncate(&json->key, 0);
        buffer_add(&json->key, json_as_text(text));
        cJSON_Delete(text);
    }
    *key = span_of(buffer_text(&json->key)); /* a NUL ends it, as it does a value */
    if (!take(json, ':'))
        fail_unexpected(json, "a colon");
    return !json->failed;
}

const cJSON *json_record(struct json *json)
{
    cJSON_Delete(json->record);
    return json->record = parse(json, take_value(json, NULL));
}

static const cJSON *pick_member(struct json *json, struct json_picked *picked, struct span written)
{
    if (is_plain_string(written)) {
        copy_unquoted(&picked->text, written);
        picked->plain.type = cJSON_String;
        picked->plain.valuestring = picked->text.bytes;
    } else if (span_to_double(written, &picked->plain.valuedouble)) {
        picked->plain.type = cJSON_Number;
    } else {
        cJSON_Delete(picked->parsed);
        return picked->parsed = parse(json, written);
    }
    return &picked->plain;
}

void json_pick(struct json *json, const struct json_filter *filter, const cJSON **members)
{
    struct json_sieve *sieve = &json->sieve;
    if (sieve->filter != filter)
        *sieve = json_sieve_for(filter);
    take_value(json, sieve);
    for (size_t i = 0; i < filter->count; i++)
        members[i] = NULL;
    for (uint32_t left = sieve->found; left && !json->failed; left &= left - 1) {
        int i = __builtin_ctz(left);
        members[i] = pick_member(json, &json->picked[i], sieve->written[i]);
    }
}

/* Goes element by element, so that a long array need not be at hand all at once. */
void json_skip(struct json *json)
{
    char next = json_peek(json);
    struct span key;
    if (next != '{' && next != '[')
        take_value(json, NULL);
    else if (enter(json, next))
        while (next == '{' ? json_next_key(json, &key) : json_next_item(json))
            take_value(json, NULL);
}

double json_read_number(struct json *json)
{
    struct span written = take_value(json, NULL);
    double number;
    if (span_to_double(written, &number))
        return number;
    cJSON *value = parse(json, written);
    number = json_as_number(value);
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
