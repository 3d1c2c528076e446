#include "readers/pprof/probe.h"

#include "readers/pprof/schema.h"
#include "readers/pprof/wire.h"

/* A writer can start with its strings, and have more than we see of the file. */
enum { STRINGS_AS_PROOF = 16, MESSAGES_AS_PROOF = 4 };

/* A letter for each field from 1: a varint, bytes, or integers that may be packed. */
static const char profile_shape[] = "bbbbbbvvvvbvivv";
static const char *const message_shapes[PROFILE_LAST_FIELD + 1] = {
    [PROFILE_SAMPLE_TYPE] = "vvv",    [PROFILE_SAMPLE] = "iib",     [PROFILE_LOCATION] = "vvvbv",
    [PROFILE_MAPPING] = "vvvvvvvvvv", [PROFILE_FUNCTION] = "vvvvv", [PROFILE_PERIOD_TYPE] = "vvv",
};

static bool fits(const struct field *field, const char *shape)
{
    if (field->number > strlen(shape))
        return true;
    char letter = shape[field->number - 1];
    return (field->type == WIRE_VARINT && letter != 'b') ||
           (field->type == WIRE_BYTES && letter != 'v');
}

/* Fields 1 and 2 start with a control byte, so text does not pass for a message. */
static bool is_message(struct span message, const char *shape)
{
    bool has_low_field = false;
    for (struct field field; take_field(&message, &field);) {
        if (!fits(&field, shape))
            return false;
        has_low_field |= field.number <= 2;
    }
    return message.length == 0 && has_low_field;
}

enum match probe_pprof(struct span head)
{
    size_t messages = 0, strings = 0, named_strings = 0;
    struct field field;
    while (messages < MESSAGES_AS_PROOF && take_field(&head, &field)) {
        if (!fits(&field, profile_shape) || (field.number > PROFILE_LAST_FIELD && messages == 0))
            return MATCH_NO;
        if (field.number == PROFILE_STRING) {
            if (strings++ == 0 && field.bytes.length)
                return MATCH_NO;
            named_strings += field.bytes.length > 0;
        }
        const char *shape =
            field.number <= PROFILE_LAST_FIELD ? message_shapes[field.number] : NULL;
        if (shape && field.bytes.length) {
            if (!is_message(field.bytes, shape))
                return MATCH_NO;
            messages++;
        }
    }
    if (messages < MESSAGES_AS_PROOF && !is_cut_in_a_field(head))
        return MATCH_NO;
    return messages > 0 || named_strings >= STRINGS_AS_PROOF ? MATCH_SURE : MATCH_NO;
}
