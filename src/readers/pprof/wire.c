#include "readers/pprof/wire.h"

enum { LOOK_AHEAD = 1024 };

enum taking { TAKEN, CUT_SHORT, DAMAGED };

static enum taking varint_fault(struct span bytes)
{
    return bytes.length < LONGEST_VARINT ? CUT_SHORT : DAMAGED;
}

static inline __attribute__((always_inline)) enum taking try_field(struct span *message,
                                                                   struct field *field)
{
    struct span rest = *message;
    uint64_t key, length;
    if (!take_varint(&rest, &key))
        return varint_fault(rest);
    *field = (struct field){ .number = key >> 3, .type = (enum wire_type)(key & 7) };
    struct span after = rest;
    switch (field->type) {
    case WIRE_VARINT:
        if (!take_varint(&after, &field->value))
            return varint_fault(after);
        length = rest.length - after.length;
        break;
    case WIRE_BYTES:
        if (!take_varint(&rest, &length))
            return varint_fault(rest);
        break;
    case WIRE_FIXED64:
        length = 8;
        break;
    case WIRE_FIXED32:
        length = 4;
        break;
    default:
        return DAMAGED;
    }
    if (field->number == 0)
        return DAMAGED;
    if (length > rest.length)
        return CUT_SHORT;
    field->bytes = span_head(rest, (size_t)length);
    *message = span_from(rest, (size_t)length);
    /* Hopping from field to field is a pattern that the processor does not foresee. */
    if (message->length > LOOK_AHEAD)
        __builtin_prefetch(message->start + LOOK_AHEAD);
    return TAKEN;
}

bool take_field(struct span *message, struct field *field)
{
    return try_field(message, field) == TAKEN;
}

bool is_cut_in_a_field(struct span message)
{
    struct field field;
    return try_field(&message, &field) == CUT_SHORT;
}

bool read_varint_fields(struct span message, uint64_t *values, size_t count)
{
    memset(values, 0, count * sizeof *values);
    for (struct field field; try_field(&message, &field) == TAKEN;)
        if (field.number < count)
            values[field.number] = field.value;
    return message.length == 0;
}

uint64_t varint_field(struct span message, uint64_t number)
{
    for (struct field field; try_field(&message, &field) == TAKEN;)
        if (field.number == number)
            return field.value;
    return 0;
}
