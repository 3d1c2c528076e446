#include "report/csv.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "report/datum.h"
#include "report/grid.h"

static bool could_be_formula(const char *text)
{
    char first = text[strspn(text, " ")];
    return first && strchr("=+-@", first);
}

static void print_text(FILE *out, const char *text)
{
    char *safe = text_safe(text);
    const char *quote = strpbrk(safe, ",;\"") ? "\"" : "";
    fprintf(out, "%s%s", quote, could_be_formula(safe) ? "'" : "");
    for (const char *byte = safe; *byte; byte++) {
        if (*byte == '"')
            fputc('"', out);
        fputc(*byte, out);
    }
    fputs(quote, out);
    free(safe);
}

static void print_cell(FILE *out, const struct column *column, const void *subject, uint32_t row)
{
    struct datum datum = column_datum(column, subject, row);
    if (datum.text)
        print_text(out, datum.text);
    else if (isfinite(datum.number))
        fputs(format_exactly(datum.number).text, out);
}

static column_list columns_of_any(const struct csv_part *parts, size_t count)
{
    const struct table *table = parts[0].listing.table;
    column_list columns = { 0 };
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = column_for_programs(table, i);
        bool is_shown = false;
        for (size_t part = 0; part < count && !is_shown; part++)
            is_shown = column_is_shown(column, parts[part].listing.subject, FOR_PROGRAMS);
        if (is_shown)
            ARRAY_PUSH(columns, column);
    }
    return columns;
}

static void print_rows(FILE *out, const struct csv_part *part, const column_list *columns,
                       bool names_source)
{
    const struct listing *listing = &part->listing;
    bool *has_data = xcalloc(columns->count, sizeof *has_data);
    for (size_t i = 0; i < columns->count; i++)
        has_data[i] = column_is_shown(columns->items[i], listing->subject, FOR_PROGRAMS);
    for (size_t row = 0; row < listing->rows.count; row++) {
        if (names_source) {
            print_text(out, part->source);
            fprintf(out, ",%s,", unit_name(part->unit));
        }
        for (size_t i = 0; i < columns->count; i++) {
            if (has_data[i])
                print_cell(out, columns->items[i], listing->subject, listing->rows.items[row]);
            fputc(i + 1 < columns->count ? ',' : '\n', out);
        }
    }
    free(has_data);
}

void print_csv(FILE *out, const struct csv_part *parts, size_t count)
{
    column_list columns = columns_of_any(parts, count);
    if (count > 1)
        fputs("source,unit,", out);
    for (size_t i = 0; i < columns.count; i++)
        fprintf(out, "%s%c", columns.items[i]->key, i + 1 < columns.count ? ',' : '\n');
    for (size_t part = 0; part < count; part++)
        print_rows(out, &parts[part], &columns, count > 1);
    free(columns.items);
}
