/* Interned strings, numbered from 0 in order of arrival. A zeroed pool is empty. */
#ifndef HOTLINE_BASE_STRING_POOL_H
#define HOTLINE_BASE_STRING_POOL_H

#include "base/arena.h"
#include "base/hash.h"

struct string_pool {
    struct arena arena;
    ARRAY(struct span) strings; /* each also ends in a NUL */
    struct id_table table;
};

uint32_t string_pool_intern(struct string_pool *pool, struct span text);
uint32_t string_pool_find(const struct string_pool *pool, struct span text); /* or NO_ID */
void string_pool_free(struct string_pool *pool);

static inline const char *string_pool_text(const struct string_pool *pool, uint32_t id)
{
    return pool->strings.items[id].start;
}

#endif
