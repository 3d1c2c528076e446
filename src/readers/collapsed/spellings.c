#include "readers/collapsed/spellings.h"

#include <stdlib.h>

enum { RECORD_FRAME, RECORD_LENGTH, RECORD_TEXT };

static void prefetch_record(const struct spellings *spellings, struct spelling spelling)
{
    struct id_search search = id_search_start(spelling.hash);
    uint32_t offset = id_table_next(&spellings->index, &search);
    if (offset == NO_ID)
        return;
    const uint32_t *record = spellings->records.items + offset;
    size_t words = spelling.text.length / sizeof *record;
    __builtin_prefetch(record);
    if (words + RECORD_TEXT < spellings->records.count - offset)
        __builtin_prefetch(record + RECORD_TEXT + words);
}

bool spellings_split(const struct spellings *spellings, struct span stack, size_t limit,
                     spelling_list *pieces)
{
    for (pieces->count = 0; stack.length && pieces->count < limit;) {
        struct spelling piece = spelling_of(span_head(stack, span_find_byte(stack, ';')));
        id_table_prefetch(&spellings->index, piece.hash);
        ARRAY_PUSH(*pieces, piece);
        stack = span_from(stack, piece.text.length + 1);
    }
    for (size_t i = 0; i < pieces->count; i++)
        prefetch_record(spellings, pieces->items[i]);
    return stack.length == 0;
}

frame_id spellings_find(const struct spellings *spellings, struct spelling spelling)
{
    struct id_search search = id_search_start(spelling.hash);
    for (uint32_t offset; (offset = id_table_next(&spellings->index, &search)) != NO_ID;) {
        const uint32_t *record = spellings->records.items + offset;
        struct span text = { (const char *)(record + RECORD_TEXT), record[RECORD_LENGTH] };
        if (span_equal(text, spelling.text))
            return record[RECORD_FRAME];
    }
    return NO_ID;
}

void spellings_add(struct spellings *spellings, struct spelling spelling, frame_id frame)
{
    size_t offset = spellings->records.count;
    size_t end = offset + RECORD_TEXT + spelling.text.length / sizeof(uint32_t) + 1;
    id_table_add(&spellings->index, spelling.hash, end < NO_ID ? (uint32_t)offset : NO_ID);
    ARRAY_RESERVE(spellings->records, end);
    spellings->records.count = end;
    uint32_t *record = spellings->records.items + offset;
    record[RECORD_FRAME] = frame;
    record[RECORD_LENGTH] = (uint32_t)spelling.text.length;
    memcpy(record + RECORD_TEXT, spelling.text.start, spelling.text.length);
}

void spellings_free(struct spellings *spellings)
{
    id_table_free(&spellings->index);
    free(spellings->records.items);
}
