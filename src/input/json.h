/* Walks the outer objects and arrays of a JSON document, and hands each record to cJSON, mended.
 * A whole document in cJSON would cost many times the file in memory.
 *
 * After a failure every call yields nothing, so loops end and json_close reports it:
 *
 *     for (JSON_MEMBERS(&json, key))
 *         span_is(key, "rows") ? read_rows(&json) : json_skip(&json);
 */
#ifndef HOTLINE_INPUT_JSON_H
#define HOTLINE_INPUT_JSON_H

#include <cJSON.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "input/input.h"
#include "input/json_scan.h"

struct json {
    struct input *in;
    struct error *err;
    bool failed;
    bool expects_comma;
    int depth;
    struct buffer key, mended;
    cJSON *record;

    struct json_sieve sieve;
    struct json_picked {
        cJSON *parsed;
        cJSON plain; /* a number, or a string without escapes: it needs no parser and no malloc */
        struct buffer text;
    } picked[JSON_FILTER_LIMIT];
};

struct json json_open(struct input *in, struct error *err);

/* Frees the scanner, and says whether all went well. */
bool json_close(struct json *json);

/* Fails with a message, unless there already is one. Adds the place. */
void json_fail(struct json *json, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same for a fault of the whole document, which has no place. */
void json_refuse(struct json *json, const char *format, ...) PRINTF_LIKE(2, 3);

/* The first byte of what comes next, or 0 at the end. */
char json_peek(struct json *json);

/* A value of another kind, such as null, is skipped, and these are false. */
bool json_enter_object(struct json *json);
bool json_enter_array(struct json *json);

/* False at the closing bracket. The caller then takes the value. The key is as written, escapes
 * undone, and is valid until the next key. */
bool json_next_key(struct json *json, struct span *key);
bool json_next_item(struct json *json);

/* For an array of objects that a streaming writer may never have closed. */
bool json_next_object_in_open_array(struct json *json);

/* Heads of `for` loops over the array or object that comes next. The body must take each value. */
#define JSON_ITEMS(json)                                                                           \
    bool entered = json_enter_array(json);                                                         \
    entered &&json_next_item(json);
#define JSON_MEMBERS(json, key)                                                                    \
    struct span key = { json_enter_object(json) ? "" : NULL, 0 };                                  \
    (key).start &&json_next_key(json, &(key));

/* The next value, valid until the next record. NULL on failure. */
const cJSON *json_record(struct json *json);
void json_skip(struct json *json);

/* For the keys of a filter. */
#define JSON_KEY(literal)                                                                          \
    {                                                                                              \
        "" literal, sizeof(literal) - 1                                                            \
    }

/* Takes a record, of which cJSON sees only the filter's members. `members` are numbered as its keys
 * are, NULL when absent, and valid until the next pick. */
void json_pick(struct json *json, const struct json_filter *filter, const cJSON **members);

typedef ARRAY(double) json_numbers;

/* These take the next value. What is not a number gives NAN. */
double json_read_number(struct json *json);
void json_read_numbers(struct json *json, json_numbers *numbers); /* appends an array's items */

/* cJSON's getters, for values that may be absent or of another type. A number may be quoted. */
const cJSON *json_member(const cJSON *object, const char *key);
const cJSON *json_item(const cJSON *array, int index);       /* slow for a large index */
double json_as_number(const cJSON *value);                   /* or NAN */
struct span json_as_text(const cJSON *value);                /* or empty */
double json_number(const cJSON *object, const char *key);    /* or NAN */
struct span json_text(const cJSON *object, const char *key); /* or empty */

#define JSON_EACH(item, array)                                                                     \
    const cJSON *(item) = json_item(array, 0);                                                     \
    item;                                                                                          \
    (item) = (item)->next

/* A whole number below `count`, or NO_ID. */
uint32_t json_index(double number, size_t count);

/* 0, which is unknown, for what cannot be a line's number. */
uint32_t json_line_number(double number);

#endif
