#include "report/markdown.h"

#include <stdlib.h>

#include "base/text.h"
#include "report/grid.h"

enum { LONGEST_CELL = 120 };

static size_t longest_run(struct span text, char byte)
{
    size_t longest = 0, run = 0;
    for (size_t i = 0; i < text.length; i++) {
        run = text.start[i] == byte ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    return longest;
}

static void print_fence(FILE *out, size_t length)
{
    for (size_t i = 0; i < length; i++)
        fputc('`', out);
}

/* The text is already safe for a terminal, and so has no line break. */
static void print_code_span(FILE *out, struct span text, bool in_table)
{
    if (span_trim(text).length == 0)
        return;
    size_t backticks = longest_run(text, '`');
    print_fence(out, backticks + 1);
    fputs(backticks ? " " : "", out);
    for (size_t i = 0; i < text.length; i++) {
        if (in_table && text.start[i] == '|')
            fputc('\\', out);
        fputc(text.start[i], out);
    }
    fputs(backticks ? " " : "", out);
    print_fence(out, backticks + 1);
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Escapes do not stop GitHub from linking an address, a mention or an issue. A code span does, so
 * any word that is not plainly prose or a figure becomes one. */
static bool is_plain_word(struct span word)
{
    for (size_t i = 0; i < word.length; i++) {
        char byte = word.start[i];
        bool before_digit = i + 1 < word.length && is_digit(word.start[i + 1]);
        if (byte == '.' || byte == '<') {
            if (!before_digit)
                return false;
        } else if (strchr("\\`*_[]>|~&#$!@:{}^", byte)) {
            return false;
        }
    }
    return !span_starts_with(word, "--") && !span_contains(word, "www.");
}

static void print_word(FILE *out, struct span word, bool in_table)
{
    size_t start = word.start[0] == '(' ? 1 : 0, end = word.length;
    bool has_call = span_find_byte(span_from(word, start), '(') != NOT_FOUND;
    while (end > start && strchr(has_call ? ".,;:?" : ".,;:?)", word.start[end - 1]))
        end--;
    struct span core = span_from(span_head(word, end), start);
    fwrite(word.start, 1, start, out);
    if (is_plain_word(core))
        fwrite(core.start, 1, core.length, out);
    else
        print_code_span(out, core, in_table);
    fwrite(word.start + end, 1, word.length - end, out);
}

static bool could_start_list(struct span word)
{
    uint64_t number;
    if (span_take_suffix(&word, ".") || span_take_suffix(&word, ")"))
        return span_to_u64(word, &number);
    return span_is(word, "-") || span_is(word, "+") || word.start[0] == '=';
}

static void print_prose(FILE *out, struct span text, bool in_table)
{
    bool is_first = true;
    for (struct span word; span_next_word(&text, &word); is_first = false) {
        fputs(is_first ? "" : " ", out);
        if (is_first && could_start_list(word))
            print_code_span(out, word, in_table);
        else
            print_word(out, word, in_table);
    }
}

void markdown_text(FILE *out, const char *text)
{
    char *safe = text_safe(text);
    print_prose(out, span_of(safe), false);
    free(safe);
}

void markdown_cell_text(FILE *out, const char *text)
{
    char *safe = text_safe(text);
    print_prose(out, span_of(safe), true);
    free(safe);
}

void markdown_code(FILE *out, const char *text)
{
    char *safe = text_safe(text);
    print_code_span(out, span_of(safe), false);
    free(safe);
}

void markdown_heading(FILE *out, int level, const char *title)
{
    fprintf(out, "\n%.*s ", level, "######");
    markdown_text(out, title);
    fputc('\n', out);
}

/* What a filter searches is a name, a path or source; any other text is our own prose. */
static void print_cell(FILE *out, const struct listing *listing, const struct column *column,
                       uint32_t row)
{
    struct value value = column_value(column, listing->subject, row);
    char *text = cell_text(listing, column, row);
    bool is_name = value.kind == VALUE_TEXT && column->is_searched && row != FOOTER_ROW;
    struct span kept = is_name ? text_fit_start(span_of(text), LONGEST_CELL) : span_of(text);
    fputc(' ', out);
    if (is_name || value.kind == VALUE_PLACE)
        print_code_span(out, kept, true);
    else
        print_prose(out, kept, true);
    fputs(text[kept.length] ? "… |" : " |", out);
    free(text);
}

static column_list columns_with_text(const struct listing *listing)
{
    column_list columns = shown_columns(listing, FOR_PEOPLE);
    size_t kept = 0;
    for (size_t i = 0; i < columns.count; i++) {
        enum value_kind kind = typical_value(listing, columns.items[i]).kind;
        if (kind != VALUE_BAR && kind != VALUE_CHART)
            columns.items[kept++] = columns.items[i];
    }
    columns.count = kept;
    return columns;
}

static void print_titles(FILE *out, const struct listing *listing, const column_list *columns)
{
    fputs("\n|", out);
    for (size_t i = 0; i < columns->count; i++) {
        fputc(' ', out);
        markdown_cell_text(out, column_title(columns->items[i], listing->subject));
        fputs(" |", out);
    }
    fputs("\n|", out);
    for (size_t i = 0; i < columns->count; i++)
        fputs(value_is_numeric(typical_value(listing, columns->items[i])) ? "--:|" : "---|", out);
    fputc('\n', out);
}

void markdown_table(FILE *out, const struct listing *listing)
{
    if (listing->rows.count == 0)
        return;
    column_list columns = columns_with_text(listing);
    print_titles(out, listing, &columns);
    for (size_t row = 0; row < grid_height(listing); row++) {
        fputc('|', out);
        for (size_t i = 0; i < columns.count; i++)
            print_cell(out, listing, columns.items[i], grid_row(listing, row));
        fputc('\n', out);
    }
    char *note = grid_note(listing);
    if (note) {
        fputc('\n', out);
        markdown_text(out, note);
        fputc('\n', out);
    }
    free(note);
    free(columns.items);
}
