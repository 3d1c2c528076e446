#include "base/string_pool.h"

#include <stdlib.h>

static uint32_t find(const struct string_pool *pool, struct span text, uint64_t hash)
{
    struct id_search search = id_search_start(hash);
    uint32_t id;
    do
        id = id_table_next(&pool->table, &search);
    while (id != NO_ID && !span_equal(pool->strings.items[id], text));
    return id;
}

uint32_t string_pool_find(const struct string_pool *pool, struct span text)
{
    return find(pool, text, hash_bytes(text));
}

uint32_t string_pool_intern(struct string_pool *pool, struct span text)
{
    uint64_t hash = hash_bytes(text);
    uint32_t id = find(pool, text, hash);
    if (id == NO_ID) {
        id = (uint32_t)pool->strings.count;
        id_table_add(&pool->table, hash, id);
        ARRAY_PUSH(pool->strings, (struct span){ arena_copy(&pool->arena, text), text.length });
    }
    return id;
}

void string_pool_free(struct string_pool *pool)
{
    arena_free(&pool->arena);
    id_table_free(&pool->table);
    free(pool->strings.items);
    *pool = (struct string_pool){ 0 };
}
