/* Timing records in JSON Lines, perhaps among the other lines of a log, or in one JSON array. */
#include <math.h>

#include "input/json.h"
#include "input/json_find.h"
#include "input/json_mend.h"
#include "readers/common/csv.h"
#include "readers/common/log_lines.h"
#include "readers/common/spelt_number.h"
#include "readers/operations/operation_records.h"
#include "readers/reader.h"

static const struct json_kind record_kind = {
    .name = "list of timing records",
    .signs = { { "\"operation\":", "\"duration_ms\":" } },
};

/* NULL unless the line is one object. `mended` is scratch space. */
static cJSON *parse_object(struct span line, struct buffer *mended)
{
    struct scan_options options = { .last = true, .depth_limit = NESTING_LIMIT };
    size_t used;
    if (!span_starts_with(line, "{") || json_scan(line, options, &used) != SCAN_DONE)
        return NULL;
    struct span rest = span_from(line, used);
    span_take_prefix(&rest, ",");
    return rest.length ? NULL : json_parse_mended(span_head(line, used), mended);
}

static const cJSON *field_of(const cJSON *object, enum record_field field)
{
    const cJSON *member;
    cJSON_ArrayForEach (member, object) {
        if (is_spelling_of(span_of(member->string), record_field_names[field]))
            return member;
    }
    return NULL;
}

static size_t find_array(struct span head)
{
    size_t first = json_find(head, &record_kind);
    return first == NOT_FOUND ? NOT_FOUND : json_array_around(head, first);
}

static enum match probe_op_jsonl(struct span head)
{
    struct buffer mended = { 0 };
    bool found = find_array(head) != NOT_FOUND;
    for (struct span line; !found && next_line_with(&head, "uration", &line);) { /* d or D */
        cJSON *object = parse_object(span_trim(line), &mended);
        found = field_of(object, FIELD_OPERATION) && field_of(object, FIELD_DURATION);
        cJSON_Delete(object);
    }
    buffer_free(&mended);
    return found ? MATCH_SURE : MATCH_NO;
}

static bool read_figure(const cJSON *member, double *value)
{
    struct span text = span_trim(span_of(cJSON_GetStringValue(member)));
    *value = cJSON_IsNumber(member) ? member->valuedouble : NAN;
    if (cJSON_IsString(member))
        return spells_nothing(text) || span_to_double(text, value);
    return !member || cJSON_IsNull(member) || cJSON_IsNumber(member);
}

static bool read_record(const cJSON *object, long line, struct builder *out, size_t *skipped,
                        struct error *err)
{
    struct span name = span_of(cJSON_GetStringValue(field_of(object, FIELD_OPERATION)));
    double values[FIGURE_FIELD_COUNT];
    for (enum record_field field = 0; name.length && field < FIGURE_FIELD_COUNT; field++)
        if (!read_figure(field_of(object, field), &values[field]))
            return fail(err, line, "%s is not a plain number", record_field_names[field]);
    if (name.length && !isnan(values[FIELD_DURATION]))
        return add_operation_record(out, name, values, line, err);
    ++*skipped;
    return true;
}

static bool read_lines(struct input *in, struct builder *out, struct error *err)
{
    struct buffer mended = { 0 };
    size_t skipped = 0;
    bool going = true;
    for (struct span line; going && input_next_line(in, &line);) {
        line = span_trim(line);
        cJSON *object = parse_object(line, &mended);
        if (object)
            going = read_record(object, input_line_number(in), out, &skipped, err);
        else if (span_starts_with(line, "{\"") || span_is(line, "{"))
            going = fail(err, input_line_number(in),
                         "the record is cut short or damaged; each line must be one JSON object");
        else
            skipped += line.length > 0;
        cJSON_Delete(object);
    }
    buffer_free(&mended);
    return going && finish_operation_records(out, skipped, err);
}

static bool read_array(struct input *in, struct builder *out, struct error *err)
{
    struct json json = json_open(in, err);
    size_t skipped = 0;
    struct error fault;
    for (JSON_ITEMS(&json)) {
        const cJSON *object = json_record(&json);
        if (!read_record(cJSON_IsObject(object) ? object : NULL, 0, out, &skipped, &fault))
            json_fail(&json, "%s", fault.message);
    }
    json_leave_document(&json, &record_kind);
    return json_close(&json) && finish_operation_records(out, skipped, err);
}

static bool read_op_jsonl(struct input *in, struct builder *out, struct error *err)
{
    size_t array = find_array(input_peek(in, 1));
    if (array == NOT_FOUND)
        return read_lines(in, out, err);
    input_consume(in, array);
    return read_array(in, out, err);
}

const struct reader op_jsonl_reader = {
    .name = "op-report",
    .summary = OP_REPORT_SUMMARY,
    .probe = probe_op_jsonl,
    .read = read_op_jsonl,
};
