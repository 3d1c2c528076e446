/* Strings that never move and are freed together. A zeroed arena is empty. */
#ifndef HOTLINE_BASE_ARENA_H
#define HOTLINE_BASE_ARENA_H

#include "base/array.h"
#include "base/span.h"

struct arena {
    string_list blocks;
    char *next;
    size_t room;
};

/* The copy ends in a NUL. */
const char *arena_copy(struct arena *arena, struct span text);
void arena_free(struct arena *arena);

#endif
