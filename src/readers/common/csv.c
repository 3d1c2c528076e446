#include "readers/common/csv.h"

#include <ctype.h>
#include <stdlib.h>

#include "input/decoder.h"
#include "readers/common/log_lines.h"

#define SEPARATORS "\t,;|"

enum { BYTES_SEARCHED_BY_LINE = 64 * 1024, LONGEST_HEADING = 8192 };

bool is_spelling_of(struct span title, const char *name)
{
    for (size_t i = 0; i < title.length; i++) {
        unsigned char byte = (unsigned char)title.start[i];
        if (byte < 0x80 && !isalnum(byte))
            continue;
        name += *name == '_';
        if (!*name || tolower(byte) != *name++)
            return false;
    }
    return !*name;
}

bool is_totals_label(struct span text)
{
    static const char *const labels[] = { "total", "totals", "grand_total", "sum" };
    for (size_t i = 0; i < COUNT(labels); i++)
        if (is_spelling_of(text, labels[i]))
            return true;
    return false;
}

static struct span field_at(const struct csv *csv, size_t place)
{
    if (place >= csv->field_ends.count)
        return SPAN("");
    struct span text = span_head(buffer_span(&csv->text), csv->field_ends.items[place]);
    return span_trim(span_from(text, place ? csv->field_ends.items[place - 1] : 0));
}

struct span csv_cell(const struct csv *csv, size_t column)
{
    return field_at(csv, csv->places[column]);
}

bool csv_row_overflows(const struct csv *csv)
{
    for (size_t place = csv->width; place < csv->field_ends.count; place++)
        if (field_at(csv, place).length)
            return true;
    return false;
}

/* Takes a quoted text off `rest`, from after its opening quote. False if the line ends first. */
static bool take_quoted(struct csv *csv, struct span *rest)
{
    for (struct span piece; span_split(*rest, '"', &piece, rest);) {
        buffer_add(&csv->text, piece);
        if (!span_take_prefix(rest, "\""))
            return true;
        buffer_add_byte(&csv->text, '"');
    }
    buffer_add(&csv->text, *rest);
    buffer_add_byte(&csv->text, '\n');
    return false;
}

static bool take_opening_quote(struct span *rest)
{
    struct span ahead = *rest;
    while (span_take_prefix(&ahead, " "))
        continue;
    if (!span_take_prefix(&ahead, "\""))
        return false;
    *rest = ahead;
    return true;
}

/* Adds a line's fields to the row. False if it ends inside quotes, so that the next line goes on.
 */
static bool split_line(struct csv *csv, struct span line, bool in_quotes)
{
    for (bool more = true; more; in_quotes = false) {
        if ((in_quotes || take_opening_quote(&line)) && !take_quoted(csv, &line))
            return false;
        struct span field = line;
        more = span_split(line, csv->separator, &field, &line);
        buffer_add(&csv->text, field);
        ARRAY_PUSH(csv->field_ends, csv->text.length);
    }
    return true;
}

static bool start_row(struct csv *csv, struct span line)
{
    csv->text.length = csv->field_ends.count = 0;
    return split_line(csv, line, false);
}

static size_t find_column(const struct csv *csv, const char *name, size_t start)
{
    for (size_t place = start; place < csv->field_ends.count; place++)
        if (is_spelling_of(field_at(csv, place), name))
            return place;
    return NOT_FOUND;
}

static bool place_columns(struct csv *csv, struct csv_schema schema)
{
    csv->width = csv->field_ends.count;
    while (csv->width && field_at(csv, csv->width - 1).length == 0)
        csv->width--;
    for (size_t column = 0; column < schema.count; column++) {
        csv->places[column] = find_column(csv, schema.names[column], 0);
        if (csv->places[column] == NOT_FOUND && schema.required & 1U << column)
            return false;
    }
    return true;
}

static bool take_as_heading(struct csv *csv, struct span line, struct csv_schema schema)
{
    span_take_prefix(&line, UTF8_MARK);
    if (line.length > LONGEST_HEADING)
        return false;
    for (const char *separator = SEPARATORS; *separator; separator++) {
        csv->separator = *separator;
        if (span_find_byte(line, *separator) != NOT_FOUND && start_row(csv, line) &&
            place_columns(csv, schema))
            return true;
    }
    return false;
}

bool csv_has_heading(struct span head, struct csv_schema schema)
{
    struct csv csv = { 0 };
    bool found = false;
    struct span rest = span_head(head, BYTES_SEARCHED_BY_LINE), line;
    while (!found && span_next_line(&rest, &line))
        found = take_as_heading(&csv, line, schema);
    for (size_t i = 0; i < COUNT(schema.marks); i++)
        for (rest = head; !found && next_line_with(&rest, schema.marks[i], &line);)
            found = take_as_heading(&csv, line, schema);
    return csv_close(&csv) && found;
}

static bool read_heading(struct csv *csv, struct csv_schema schema)
{
    bool found = false;
    for (struct span line; !found && input_next_line(csv->in, &line);)
        found = take_as_heading(csv, line, schema);
    if (!found)
        return fail(csv->err, 0, "found no heading row that names the columns");
    for (size_t column = 0; column < schema.count; column++) {
        size_t place = csv->places[column];
        if (place != NOT_FOUND && find_column(csv, schema.names[column], place + 1) != NOT_FOUND)
            return fail(csv->err, input_line_number(csv->in),
                        "two columns are headed %s; rename one", schema.names[column]);
    }
    return true;
}

struct csv csv_open(struct input *in, struct csv_schema schema, struct error *err)
{
    struct csv csv = { .in = in, .err = err };
    csv.failed = !read_heading(&csv, schema);
    return csv;
}

bool csv_close(struct csv *csv)
{
    buffer_free(&csv->text);
    free(csv->field_ends.items);
    return !csv->failed;
}

static bool read_row_from(struct csv *csv, struct span line)
{
    csv->line = input_line_number(csv->in);
    for (bool whole = start_row(csv, line); !whole; whole = split_line(csv, line, true)) {
        if (csv->text.length + csv->field_ends.count > ROW_LIMIT)
            return fail(csv->err, csv->line, ROW_LIMIT_MESSAGE);
        if (!next_log_line(csv->in, &line, &csv->lacks_end))
            return fail(csv->err, csv->line, "a quote is never closed; the file may be cut short");
    }
    return true;
}

bool csv_next_row(struct csv *csv)
{
    for (struct span line; !csv->failed && next_log_line(csv->in, &line, &csv->lacks_end);) {
        csv->failed = !read_row_from(csv, line);
        if (!csv->failed && span_trim(buffer_span(&csv->text)).length)
            return true;
    }
    return false;
}
