#include "readers/perf_script/perf_syntax.h"

#include <ctype.h>
#include <math.h>

enum { FEWEST_DECIMALS = 6, LONGEST_RECORD_START = 256 };

static bool is_hexadecimal(struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!isxdigit((unsigned char)text.start[i]))
            return false;
    return text.length > 0;
}

static bool is_id(struct span text)
{
    uint64_t id;
    return span_to_u64(text, &id) || span_is(text, "-1");
}

static bool parse_time(struct span word, double *time)
{
    struct span seconds, decimals;
    return span_take_suffix(&word, ":") && span_split(word, '.', &seconds, &decimals) &&
           decimals.length >= FEWEST_DECIMALS && is_id(seconds) && is_id(decimals) &&
           span_to_double(word, time);
}

static struct span take_last_word(struct span *text)
{
    struct span all = span_trim(*text), word = all;
    if (!span_split_last(all, ' ', text, &word))
        *text = SPAN("");
    return word;
}

/* From the right, because a command can hold blanks and digits. */
static bool parse_task(struct span text, struct perf_record *record)
{
    struct span word = take_last_word(&text);
    if (span_starts_with(word, "[") && span_ends_with(word, "]"))
        word = take_last_word(&text);
    record->tid = word;
    record->command = span_trim(text);
    if (span_split(word, '/', &record->pid, &record->tid) && !is_id(record->pid))
        return false;
    return is_id(record->tid);
}

static bool parse_event(struct span text, struct perf_record *record)
{
    uint64_t period;
    span_next_word(&text, &record->event);
    if (span_to_u64(record->event, &period)) {
        record->period = (double)period;
        span_next_word(&text, &record->event);
    }
    record->rest = span_trim(text);
    return span_take_suffix(&record->event, ":") && record->event.length > 0;
}

bool parse_perf_record(struct span line, struct perf_record *record)
{
    struct span start = span_head(line, LONGEST_RECORD_START);
    if (span_find_byte(start, ':') == NOT_FOUND)
        return false;
    for (struct span word; span_next_word(&start, &word);) {
        *record = (struct perf_record){ .period = NAN };
        size_t offset = (size_t)(word.start - line.start);
        if (parse_time(word, &record->time) && parse_task(span_head(line, offset), record) &&
            parse_event(span_from(line, offset + word.length), record))
            return true;
    }
    return false;
}

/* From the right, because symbols and objects both hold blanks and brackets. */
static struct span take_object(struct span *text)
{
    size_t depth = 0;
    for (size_t at = span_ends_with(*text, ")") ? text->length : 0; at-- > 0;) {
        depth += text->start[at] == ')';
        if (text->start[at] != '(' || --depth > 0)
            continue;
        if (at > 0 && text->start[at - 1] != ' ')
            break;
        struct span object = span_from(span_head(*text, text->length - 1), at + 1);
        *text = span_trim(span_head(*text, at));
        return object;
    }
    return SPAN("");
}

bool parse_perf_frame(struct span line, struct perf_frame *frame)
{
    *frame = (struct perf_frame){ 0 };
    struct span text = line, symbol, offset;
    if (!span_next_word(&text, &frame->address) || !is_hexadecimal(frame->address))
        return false;
    text = span_trim(text);
    frame->object = take_object(&text);
    bool has_offset = span_split_last(text, '+', &symbol, &offset) &&
                      span_take_prefix(&offset, "0x") && is_hexadecimal(offset);
    frame->symbol = has_offset ? symbol : text.length ? text : frame->address;
    bool is_frame = frame->object.length > 0 || has_offset || span_starts_with(line, "\t");
    frame->is_inlined = span_is(frame->object, "inlined");
    if (frame->is_inlined || span_is(frame->object, "[unknown]"))
        frame->object = SPAN("");
    return is_frame;
}

bool parse_perf_source(struct span line, struct perf_frame *frame)
{
    if (!span_starts_with(line, "  "))
        return false;
    struct span text = span_trim(line), file, number;
    frame->is_inlined |= span_take_suffix(&text, " (inlined)");
    text = span_head(text, span_find(text, " (discriminator "));
    if (!span_split_last(text, ':', &file, &number) || !span_to_u32(number, &frame->source_line))
        return span_ends_with(text, "]") || span_ends_with(text, "?");
    frame->source_file = span_is(file, "??") || frame->source_line == 0 ? SPAN("") : file;
    return true;
}
