#include "report/datum.h"

#include <math.h>
#include <stdio.h>

struct datum column_datum(const struct column *column, const void *subject, uint32_t row)
{
    struct value value = column_value(column, subject, row);
    switch (value.kind) {
    case VALUE_ABSENT:
    case VALUE_CHART:
        return (struct datum){ .number = NAN };
    case VALUE_TEXT:
    case VALUE_PLACE:
    case VALUE_GRADE:
        return (struct datum){ value.text, NAN };
    case VALUE_BUCKET:
        return (struct datum){ buckets[value.bucket].key, NAN };
    default:
        break;
    }
    struct span key = span_of(column->key);
    bool in_megabytes = span_ends_with(key, "_mb") || span_ends_with(key, "_mb_s");
    if (in_megabytes && value.unit == UNIT_BYTES)
        value.number /= MEGABYTE;
    return (struct datum){ .number = value.number };
}

struct short_text format_exactly(double number)
{
    struct short_text out;
    bool is_whole = number == trunc(number) && fabs(number) < 1e19;
    snprintf(out.text, sizeof out.text, is_whole ? "%.0f" : "%.12g", number == 0 ? 0 : number);
    return out;
}
