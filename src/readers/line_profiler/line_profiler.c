/* The text that line_profiler prints: for each function, a few labels and a row for each line. */
#include <math.h>

#include "readers/common/log_lines.h"
#include "readers/line_profiler/line_timings.h"
#include "readers/reader.h"

#define UNIT_LABEL "Timer unit:"
#define CODE_TITLE "Line Contents"

/* Rows have one decimal, or three digits when they are very large. */
#define ROW_ROUNDING 0.05
#define RELATIVE_ROUNDING 0.01

/* Columns widen for each function, so they are taken from its heading. */
struct layout {
    size_t margin;   /* a logger's prefix */
    size_t code;     /* the offset of the source text */
    size_t code_gap; /* from the end of Per Hit, since old versions let wide figures push it on */
};

struct block {
    bool is_open, in_table, after_blank;
    bool has_source;
    file_id file;
    function_id function;
    struct layout layout;
    uint32_t last_line;
    double stated_seconds;
    double seconds_at_most; /* of the rows so far, allowing for their rounding */
};

struct printout {
    struct builder *out;
    double unit; /* in seconds; NAN until it is stated */
    struct block block;
    size_t incomplete_blocks;
};

static const struct block no_block = { .file = NO_ID, .function = NO_ID };

static bool parse_heading(struct span line, struct layout *layout)
{
    size_t margin = span_find(line, "Line #");
    line = span_from(line, margin);
    size_t per_hit = span_find(line, "Per Hit"), code = span_find(line, CODE_TITLE);
    if (code == NOT_FOUND || per_hit > code || !span_ends_with(span_trim(line), CODE_TITLE))
        return false;
    *layout = (struct layout){ margin, code, code - per_hit - strlen("Per Hit") };
    return true;
}

static bool parse_unit(struct span line, double *unit)
{
    double stated;
    if (!number_after(line, UNIT_LABEL, &stated) || stated <= 0)
        return false;
    *unit = stated;
    return true;
}

static bool parse_total(struct span line, double *seconds)
{
    return number_after(line, "Total time:", seconds) && span_ends_with(span_trim(line), " s");
}

static enum match probe_line_profiler(struct span head)
{
    struct span line;
    struct layout layout;
    for (struct span rest = head; next_line_with(&rest, CODE_TITLE, &line);)
        if (parse_heading(line, &layout))
            return MATCH_SURE;
    double unit;
    return next_line_with(&head, UNIT_LABEL, &line) && parse_unit(line, &unit) ? MATCH_WEAK
                                                                               : MATCH_NO;
}

static bool lacks_time(const struct block *block)
{
    return block->file != NO_ID && block->seconds_at_most < block->stated_seconds;
}

static void end_block(struct printout *printout)
{
    printout->incomplete_blocks += lacks_time(&printout->block);
    printout->block = no_block;
}

/* "make_rows at line 15" */
static void name_function(struct printout *printout, struct span text)
{
    struct function_key key = { .file = printout->block.file, .kind = FUNCTION_PYTHON };
    struct span number;
    if (span_split_last(text, ' ', &key.name, &number) && span_take_suffix(&key.name, " at line") &&
        span_to_u32(number, &key.first_line))
        printout->block.function = builder_function(printout->out, key);
}

static void read_label(struct printout *printout, struct span line)
{
    struct block *block = &printout->block;
    struct span text;
    double seconds;
    if (parse_unit(line, &printout->unit))
        return;
    if (parse_total(line, &seconds)) {
        end_block(printout);
        block->is_open = true;
        block->stated_seconds = seconds;
    } else if (text_after(line, "Could not find file ", &text) ||
               (block->is_open && text_after(line, "File: ", &text))) {
        block->file = builder_file(printout->out, text);
        block->has_source = span_contains(line, "File: ");
    } else if (block->file != NO_ID && text_after(line, "Function: ", &text)) {
        name_function(printout, text);
    } else if (parse_heading(line, &block->layout)) {
        block->in_table = true;
    }
}

static bool take_figure(struct span *rest, double *figure)
{
    struct span word;
    return span_next_word(rest, &word) && span_to_double(word, figure);
}

/* `rest` is what follows the line number in `row`. */
static bool read_row(struct printout *printout, struct span row, struct span rest)
{
    struct block *block = &printout->block;
    struct span code = span_from(row, block->layout.code);
    bool ran = span_trim(span_head(rest, rest.length - code.length)).length > 0;
    if (ran) {
        double hits, ticks, per_hit;
        if (!take_figure(&rest, &hits) || !take_figure(&rest, &ticks) ||
            !take_figure(&rest, &per_hit) || hits < 0)
            return false;
        code = span_from(rest, block->layout.code_gap);
        double seconds = fmax(ticks, 0) * printout->unit;
        block->seconds_at_most += seconds * (1 + RELATIVE_ROUNDING) + ROW_ROUNDING * printout->unit;
        add_line_timing(printout->out, (struct line_timing){ block->function, block->file,
                                                             block->last_line, hits, seconds });
    }
    if (block->has_source)
        builder_add_source_line(printout->out, block->file, block->last_line, code);
    return true;
}

/* The program's own output may follow a table and start with a number, but not with the next. */
static bool take_line_number(struct block *block, struct span *rest)
{
    struct span word;
    uint32_t number;
    if (!span_next_word(rest, &word) || !span_to_u32(word, &number) || number <= block->last_line ||
        (block->after_blank && block->last_line && number != block->last_line + 1))
        return false;
    block->last_line = number;
    block->after_blank = false;
    return true;
}

static bool read_table_line(struct printout *printout, struct span line, long place,
                            struct error *err)
{
    struct block *block = &printout->block;
    struct span row = span_from(line, block->layout.margin), rest = row;
    if (isnan(printout->unit))
        return fail(err, place,
                    "no \"" UNIT_LABEL "\" line comes before this table, so its times "
                    "have no unit; copy the whole report");
    if (block->file == NO_ID)
        return fail(err, place, "no \"File:\" line comes before this table; copy the whole report");
    if (span_trim(row).length == 0 || span_starts_with(row, "=====")) {
        block->after_blank = true;
        return true;
    }
    bool may_be_output = block->after_blank && !lacks_time(block);
    if (take_line_number(block, &rest)) {
        if (read_row(printout, row, rest))
            return true;
        if (!may_be_output)
            return fail(err, place, "the row is cut short or damaged: expected its hits and times");
    }
    double seconds;
    if (lacks_time(block) && !parse_total(line, &seconds) && !span_contains(line, UNIT_LABEL))
        return true; /* other output got into the table */
    end_block(printout);
    read_label(printout, line);
    return true;
}

static bool read_line_profiler(struct input *in, struct builder *out, struct error *err)
{
    struct printout printout = { .out = out, .unit = NAN, .block = no_block };
    const struct block *block = &printout.block;
    for (struct span line; input_next_line(in, &line);) {
        if (!block->in_table)
            read_label(&printout, line);
        else if (!read_table_line(&printout, line, input_line_number(in), err))
            return false;
    }
    if (lacks_time(block) && !(block->after_blank && block->last_line))
        return fail(
            err, input_line_number(in),
            "the report is cut short: the last function's rows do not reach its total time");
    if (block->in_table && !block->after_blank)
        builder_add_caveat(out, "The file ends inside a table. If it was cut there, later lines "
                                "and functions are missing.");
    end_block(&printout);
    if (printout.incomplete_blocks)
        builder_add_caveat(out,
                           "The rows of %zu of the functions add up to less than the printed "
                           "total; rows are missing, or the source changed after the run.",
                           printout.incomplete_blocks);
    return finish_line_timings(out, err);
}

const struct reader line_profiler_reader = {
    .name = "line-profiler",
    .summary = "line_profiler's printed report or its .lprof file",
    .follows_any_log = true,
    .probe = probe_line_profiler,
    .read = read_line_profiler,
};
