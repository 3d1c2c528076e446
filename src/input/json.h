/* Walks the outer objects and arrays of a JSON document, and hands each record to cJSON, mended
 * of what real producers write and cJSON refuses: NaN, Infinity, lone surrogates and stray
 * backslashes. A whole document in cJSON would cost many times the file in memory.
 *
 * After a failure every call yields nothing, so loops end and json_close reports it:
 *
 *     if (json_enter_object(&json))
 *         for (struct span key; json_next_key(&json, &key);)
 *             span_is(key, "rows") ? read_rows(&json) : json_skip(&json);
 */
#ifndef HOTLINE_INPUT_JSON_H
#define HOTLINE_INPUT_JSON_H

#include <cJSON.h>

#include "base/buffer.h"
#include "input/input.h"

struct json {
    struct input *in;
    struct error *err;
    bool failed;
    bool expects_comma;
    int depth;
    struct buffer key, mended;
    cJSON *record;
};

struct json json_open(struct input *in, struct error *err);

/* Frees the scanner, and says whether all went well. */
bool json_close(struct json *json);

/* Fails with a message, unless there already is one. Adds the place. */
void json_fail(struct json *json, const char *format, ...) PRINTF_LIKE(2, 3);

/* The first byte of what comes next, or 0 at the end. */
char json_peek(struct json *json);

/* A value of another kind, such as null, is skipped, and these are false. */
bool json_enter_object(struct json *json);
bool json_enter_array(struct json *json);

/* False at the closing bracket. The caller then takes the value. The key is as written, escapes
 * undone, and is valid until the next key. */
bool json_next_key(struct json *json, struct span *key);
bool json_next_item(struct json *json);

/* The next value, valid until the next record. NULL on failure. */
const cJSON *json_record(struct json *json);
void json_skip(struct json *json);

/* cJSON's getters, for members that may be absent or of another type. */
const cJSON *json_member(const cJSON *object, const char *key);
double json_number(const cJSON *object, const char *key);    /* or NAN */
struct span json_text(const cJSON *object, const char *key); /* or empty */

#endif
