#include "source/file_text.h"

#include <stdlib.h>

#include "base/path.h"
#include "base/text.h"

static bool is_utf8(struct span text)
{
    while (text.length) {
        bool is_replacement = span_starts_with(text, "\xef\xbf\xbd");
        if (text_next(&text) == REPLACEMENT_CHARACTER && !is_replacement)
            return false;
    }
    return true;
}

static void convert_from_latin1(struct buffer *bytes)
{
    struct buffer converted = { 0 };
    for (size_t i = 0; i < bytes->length; i++)
        text_encode(&converted, (unsigned char)bytes->bytes[i]);
    buffer_free(bytes);
    *bytes = converted;
}

void file_text_split(struct file_text *text)
{
    bool has_mark = span_starts_with(buffer_span(&text->bytes), "\xef\xbb\xbf");
    if (!has_mark && !is_utf8(buffer_span(&text->bytes)))
        convert_from_latin1(&text->bytes);
    struct span rest = span_from(buffer_span(&text->bytes), has_mark ? 3 : 0);
    for (struct span line; span_next_line(&rest, &line);)
        ARRAY_PUSH(text->lines, line);
}

bool file_text_read(struct file_text *text, const char *path, struct error *err)
{
    if (!file_read(path, SOURCE_SIZE_LIMIT, &text->bytes, err))
        return false;
    if (span_find_byte(span_head(buffer_span(&text->bytes), 4096), '\0') != NOT_FOUND)
        return fail(err, 0, "not a text file");
    file_text_split(text);
    return true;
}

void file_text_free(struct file_text *text)
{
    buffer_free(&text->bytes);
    free(text->lines.items);
    *text = (struct file_text){ 0 };
}
