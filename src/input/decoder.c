#include "input/decoder.h"

#include "base/text.h"

enum { ESCAPE = 0x1b, LONGEST_COLOUR_CODE = 64, UNMARKED_PROOF_BYTES = 16 };

/* UTF-16 without a mark shows as ASCII with a zero in every other byte. */
static bool has_zero_halves(struct span head, size_t zero_side)
{
    if (head.length < UNMARKED_PROOF_BYTES)
        return false;
    for (size_t i = 0; i < UNMARKED_PROOF_BYTES; i++)
        if ((head.start[i] == 0) != (i % 2 == zero_side))
            return false;
    return true;
}

/* Among lines that end in LF, a CR is a control character in a name, and must not split its row. */
static bool has_lines_ended_by_cr(struct span head)
{
    enum { CRS_FOR_EACH_LF = 4 };
    head = span_head(head, DECODER_FIRST_LOOK);
    return span_find_byte(head, '\r') != NOT_FOUND &&
           span_count_byte(head, '\r') > CRS_FOR_EACH_LF * span_count_byte(head, '\n');
}

size_t decoder_start(struct decoder *decoder, struct span head)
{
    static const char *const marks[] = {
        [ENCODING_UTF8] = UTF8_MARK,
        [ENCODING_UTF16_LITTLE] = "\xff\xfe",
        [ENCODING_UTF16_BIG] = "\xfe\xff",
    };
    *decoder = (struct decoder){ .lines_end_in_cr = has_lines_ended_by_cr(head) };
    for (size_t i = 0; i < COUNT(marks); i++) {
        if (span_starts_with(head, marks[i])) {
            decoder->encoding = (enum encoding)i;
            return strlen(marks[i]);
        }
    }
    if (has_zero_halves(head, 1))
        decoder->encoding = ENCODING_UTF16_LITTLE;
    else if (has_zero_halves(head, 0))
        decoder->encoding = ENCODING_UTF16_BIG;
    return 0;
}

static uint32_t unit_at(const struct decoder *decoder, size_t at)
{
    const unsigned char *bytes = (const unsigned char *)decoder->held_units.bytes + at;
    size_t high = decoder->encoding == ENCODING_UTF16_LITTLE;
    return (uint32_t)bytes[high] << 8 | bytes[1 - high];
}

/* Not iconv, which stops at the lone surrogates that Windows paths can hold. */
static void convert_utf16(struct decoder *decoder, struct buffer *text, size_t start, bool last)
{
    struct buffer *units = &decoder->held_units;
    buffer_add(units, span_from(buffer_span(text), start));
    buffer_truncate(text, start);
    size_t at = 0;
    for (; at + 2 <= units->length; at += 2) {
        uint32_t character = unit_at(decoder, at);
        bool opens_pair = (character & 0xfc00) == 0xd800;
        bool has_next = at + 4 <= units->length;
        if (opens_pair && !has_next && !last)
            break;
        if (opens_pair && has_next && (unit_at(decoder, at + 2) & 0xfc00) == 0xdc00) {
            at += 2;
            character = 0x10000 + ((character & 0x3ff) << 10 | (unit_at(decoder, at) & 0x3ff));
        } else if ((character & 0xf800) == 0xd800) {
            character = REPLACEMENT_CHARACTER;
        }
        text_encode(text, character);
    }
    memmove(units->bytes, units->bytes + at, units->length - at);
    buffer_truncate(units, units->length - at);
}

/* For text that starts with an escape: its code's length, 0 for none, or NOT_FOUND if too short
 * to tell. grep follows each colour with an erase (K), and tput resets the character set ("(B"). */
static size_t colour_code_length(struct span text)
{
    for (size_t at = 1; at < LONGEST_COLOUR_CODE; at++) {
        if (at == text.length)
            return NOT_FOUND;
        char byte = text.start[at];
        if (at > 1 && (byte == 'm' || byte == 'K'))
            return at + 1;
        if (at == 1 && byte == '(')
            return text.length == 2 ? NOT_FOUND : text.start[2] == 'B' ? 3 : 0;
        if (at == 1 ? byte != '[' : byte < '0' || byte > ';')
            break;
    }
    return 0;
}

static void strip_colours(struct decoder *decoder, struct buffer *text, size_t start, bool last)
{
    struct buffer *held = &decoder->held_escape;
    struct span rest = span_from(buffer_span(text), start);
    if (held->length == 0 && span_find_byte(rest, ESCAPE) == NOT_FOUND)
        return;
    struct buffer coloured = *held;
    *held = (struct buffer){ 0 };
    buffer_add(&coloured, rest);
    buffer_truncate(text, start);
    for (rest = buffer_span(&coloured); rest.length;) {
        bool escape = rest.start[0] == ESCAPE;
        size_t code = escape ? colour_code_length(rest) : 0;
        if (code == NOT_FOUND) {
            buffer_add(last ? text : held, rest);
            break;
        }
        size_t plain = escape ? code == 0 : span_find_byte(rest, ESCAPE);
        buffer_add(text, span_head(rest, plain));
        rest = span_from(rest, code ? code : plain);
    }
    buffer_free(&coloured);
}

static void turn_cr_into_lf(struct decoder *decoder, struct buffer *text, size_t start)
{
    size_t kept = start;
    for (size_t at = start; at < text->length; at++) {
        char byte = text->bytes[at];
        if (byte == '\r')
            text->bytes[kept++] = '\n';
        else if (byte != '\n' || !decoder->follows_cr)
            text->bytes[kept++] = byte;
        decoder->follows_cr = byte == '\r';
    }
    buffer_truncate(text, kept);
}

void decoder_run(struct decoder *decoder, struct buffer *text, size_t start, bool last)
{
    if (decoder->encoding != ENCODING_UTF8)
        convert_utf16(decoder, text, start, last);
    strip_colours(decoder, text, start, last);
    if (decoder->lines_end_in_cr)
        turn_cr_into_lf(decoder, text, start);
}

void decoder_free(struct decoder *decoder)
{
    buffer_free(&decoder->held_units);
    buffer_free(&decoder->held_escape);
}
