/* Timing records in CSV or TSV. "1,234" can be read in two ways, so a record with such a number
 * waits until the rest of the file has shown which mark is the decimal one. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "readers/common/csv.h"
#include "readers/common/spelt_number.h"
#include "readers/operations/operation_records.h"
#include "readers/reader.h"

#define SUM_ROUNDING 1e-4

static const struct csv_schema schema = {
    record_field_names,
    FIELD_COUNT,
    .required = 1U << FIELD_OPERATION | 1U << FIELD_DURATION,
    .marks = { "uration", "URATION" },
};

struct record {
    const char *name; /* while it waits */
    long line;
    double readings[DECIMAL_MARK_COUNT][FIGURE_FIELD_COUNT];
};

struct sheet {
    struct csv csv;
    struct builder *out;
    size_t records, skipped;
    double duration_sums[DECIMAL_MARK_COUNT];
    bool uses[DECIMAL_MARK_COUNT]; /* as shown by numbers with one reading */
    ARRAY(struct record) waiting;
    char *first_ambiguous;
    bool has_ambiguous_comma;
};

/* With only one of the required columns, it is worth saying that the other is missing. A line that
 * ends in a digit is more likely a collapsed stack. */
static bool starts_with_half_a_heading(struct span head)
{
    struct span line;
    if (!span_next_line(&head, &line) || line.length == 0 ||
        isdigit((unsigned char)line.start[line.length - 1]))
        return false;
    struct csv_schema named = schema, timed = schema;
    named.required = 1U << FIELD_OPERATION;
    timed.required = 1U << FIELD_DURATION;
    return csv_has_heading(line, named) || csv_has_heading(line, timed);
}

static enum match probe_op_records(struct span head)
{
    if (csv_has_heading(head, schema))
        return MATCH_SURE;
    return starts_with_half_a_heading(head) ? MATCH_WEAK : MATCH_NO;
}

static bool is_number(struct span text)
{
    return !isnan(read_spelt_number(text, DECIMAL_POINT)) ||
           !isnan(read_spelt_number(text, DECIMAL_COMMA));
}

/* A spreadsheet's own sum would count everything twice. */
static bool is_totals_row(const struct sheet *sheet, struct span name, const struct record *record)
{
    if (!is_totals_label(name))
        return false;
    for (size_t mark = 0; mark < DECIMAL_MARK_COUNT; mark++) {
        double sum = sheet->duration_sums[mark];
        if (fabs(record->readings[mark][FIELD_DURATION] - sum) < sum * SUM_ROUNDING)
            return sheet->records > 1;
    }
    return false;
}

/* Not a note under the table, a repeated heading, or a run that was not timed. */
static bool is_record(const struct csv *csv)
{
    struct span duration = csv_cell(csv, FIELD_DURATION);
    if (csv_cell(csv, FIELD_OPERATION).length == 0 || spells_nothing(duration) ||
        is_spelling_of(duration, record_field_names[FIELD_DURATION]))
        return false;
    return csv->field_ends.count >= csv->width || is_number(duration);
}

static bool read_figure(struct sheet *sheet, enum record_field field, struct record *record,
                        bool *is_ambiguous)
{
    struct span text = csv_cell(&sheet->csv, field);
    double with_point = read_spelt_number(text, DECIMAL_POINT);
    double with_comma = read_spelt_number(text, DECIMAL_COMMA);
    if (field == FIELD_SUCCESS && with_point != with_comma && fmin(with_point, with_comma) <= 1)
        with_point = with_comma = fmin(with_point, with_comma);
    if (isnan(with_point) && isnan(with_comma) && !spells_nothing(text))
        return fail(sheet->csv.err, record->line, "%s is \"%.*s\"; expected a plain number",
                    record_field_names[field], SPAN_QUOTED(text));
    if (isnan(with_point) != isnan(with_comma)) {
        sheet->uses[isnan(with_point) ? DECIMAL_COMMA : DECIMAL_POINT] = true;
        with_point = with_comma = fmax(with_point, with_comma);
    } else if (with_point < with_comma || with_point > with_comma) {
        *is_ambiguous = true;
        sheet->has_ambiguous_comma |= span_contains(text, ",");
        if (!sheet->first_ambiguous)
            sheet->first_ambiguous = span_dup(text);
    }
    record->readings[DECIMAL_POINT][field] = with_point;
    record->readings[DECIMAL_COMMA][field] = with_comma;
    return true;
}

static bool read_record(struct sheet *sheet)
{
    const struct csv *csv = &sheet->csv;
    if (csv_row_overflows(csv))
        return fail(csv->err, csv->line,
                    "the row has more fields than the heading; put quotes round a name or a number "
                    "that holds the separator");
    if (csv->lacks_end && csv->field_ends.count < csv->width)
        return fail(csv->err, csv->line, "the last row is cut short; remove it, or save it again");
    struct record record = { .line = csv->line };
    bool is_ambiguous = false;
    for (enum record_field field = 0; field < FIGURE_FIELD_COUNT; field++)
        if (!read_figure(sheet, field, &record, &is_ambiguous))
            return false;
    struct span name = csv_cell(csv, FIELD_OPERATION);
    if (is_totals_row(sheet, name, &record)) {
        builder_add_caveat(sheet->out, "Line %ld was left out, as the sum of the rows above it.",
                           csv->line);
        return true;
    }
    sheet->records++;
    for (size_t mark = 0; mark < DECIMAL_MARK_COUNT; mark++)
        sheet->duration_sums[mark] += record.readings[mark][FIELD_DURATION];
    if (!is_ambiguous)
        return add_operation_record(sheet->out, name, record.readings[0], csv->line, csv->err);
    record.name = builder_string(sheet->out, name);
    ARRAY_PUSH(sheet->waiting, record);
    return true;
}

/* Without other evidence, a point is decimal as the format says; but semicolons suggest a locale in
 * which it is not. */
static bool decimal_mark_is_known(const struct sheet *sheet)
{
    if (sheet->uses[DECIMAL_POINT] || sheet->uses[DECIMAL_COMMA])
        return sheet->uses[DECIMAL_POINT] != sheet->uses[DECIMAL_COMMA];
    return !sheet->has_ambiguous_comma && sheet->csv.separator != ';';
}

static bool add_waiting_records(const struct sheet *sheet, struct error *err)
{
    if (sheet->waiting.count && !decimal_mark_is_known(sheet))
        return fail(err, sheet->waiting.items[0].line,
                    "\"%s\" could be a decimal or a number in the thousands, and the other rows do "
                    "not settle it; save the file comma-separated, with decimal points and no "
                    "thousands separators",
                    sheet->first_ambiguous);
    enum decimal_mark mark = sheet->uses[DECIMAL_COMMA] ? DECIMAL_COMMA : DECIMAL_POINT;
    for (size_t i = 0; i < sheet->waiting.count; i++) {
        const struct record *record = &sheet->waiting.items[i];
        if (!add_operation_record(sheet->out, span_of(record->name), record->readings[mark],
                                  record->line, err))
            return false;
    }
    return true;
}

static bool read_op_records(struct input *in, struct builder *out, struct error *err)
{
    if (!csv_has_heading(input_peek(in, 1), schema))
        return fail(err, 1,
                    "timing records need a column named operation, and one named "
                    "duration_ms with each run's time in milliseconds");
    struct sheet sheet = { .csv = csv_open(in, schema, err), .out = out };
    while (csv_next_row(&sheet.csv)) {
        if (is_record(&sheet.csv))
            sheet.csv.failed = !read_record(&sheet);
        else
            sheet.skipped++;
    }
    bool done = csv_close(&sheet.csv) && add_waiting_records(&sheet, err) &&
                finish_operation_records(out, sheet.skipped, err);
    free(sheet.waiting.items);
    free(sheet.first_ambiguous);
    return done;
}

const struct reader op_records_reader = {
    .name = "op-report",
    .summary = OP_REPORT_SUMMARY,
    .probe = probe_op_records,
    .read = read_op_records,
};
