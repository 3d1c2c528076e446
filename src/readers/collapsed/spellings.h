/* Remembers which frame each spelling is. Reading a large file is mostly looking these up, and
 * that is mostly waiting for memory, so a whole row's are fetched at once. */
#ifndef HOTLINE_READERS_COLLAPSED_SPELLINGS_H
#define HOTLINE_READERS_COLLAPSED_SPELLINGS_H

#include "model/profile.h"

/* A zeroed one is empty. */
struct spellings {
    struct id_table index; /* whose ids are offsets in `records` */
    id_list records;       /* a frame, a length, and then the text */
};

struct spelling {
    struct span text;
    uint64_t hash;
};

typedef ARRAY(struct spelling) spelling_list;

static inline struct spelling spelling_of(struct span text)
{
    return (struct spelling){ text, hash_bytes(text) };
}

/* Splits a stack at each ';', and has the pieces' records fetched. False past `limit` pieces. */
bool spellings_split(const struct spellings *spellings, struct span stack, size_t limit,
                     spelling_list *pieces);

/* NO_ID for a new one. */
frame_id spellings_find(const struct spellings *spellings, struct spelling spelling);
void spellings_add(struct spellings *spellings, struct spelling spelling, frame_id frame);
void spellings_free(struct spellings *spellings);

#endif
