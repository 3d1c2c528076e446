#include "base/arena.h"

enum { BLOCK_SIZE = 64 * 1024 };

const char *arena_copy(struct arena *arena, struct span text)
{
    if (text.length >= arena->room) {
        arena->room = text.length < BLOCK_SIZE ? BLOCK_SIZE : text.length + 1;
        arena->next = xreallocarray(NULL, arena->room, 1);
        ARRAY_PUSH(arena->blocks, arena->next);
    }
    char *copy = arena->next;
    if (text.length)
        memcpy(copy, text.start, text.length);
    copy[text.length] = '\0';
    arena->next += text.length + 1;
    arena->room -= text.length + 1;
    return copy;
}

void arena_free(struct arena *arena)
{
    string_list_free(&arena->blocks);
    *arena = (struct arena){ 0 };
}
