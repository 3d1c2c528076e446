/* Finds a JSON document by its top-level keys, among other text and in a head that may be cut. */
#ifndef HOTLINE_INPUT_JSON_FIND_H
#define HOTLINE_INPUT_JSON_FIND_H

#include "input/json.h"

enum { JSON_SIGN_LIMIT = 4 };

/* An object is of this kind when it has both members of any one sign. A member is given by how it
 * starts, without blanks: "\"files\":{". The second may be NULL. */
struct json_kind {
    const char *name; /* for messages: "Scalene profile" */
    const char *signs[JSON_SIGN_LIMIT][2];
};

/* The offset of the object's brace, or NOT_FOUND. Takes linear time. */
size_t json_find(struct span text, const struct json_kind *kind);

/* Where the array opens whose first object, empty ones aside, is at that offset; or NOT_FOUND. */
size_t json_array_around(struct span text, size_t object);

/* Moves to the next such object, and enters it. Fails if there is none. */
bool json_enter_document(struct json *json, const struct json_kind *kind);

/* Reads the text after a document, and fails if that holds another. */
void json_leave_document(struct json *json, const struct json_kind *kind);

#endif
