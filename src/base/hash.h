/* Hash tables that give small ids. A zeroed table is empty. */
#ifndef HOTLINE_BASE_HASH_H
#define HOTLINE_BASE_HASH_H

#include "base/array.h"
#include "base/span.h"

#define NO_ID UINT32_MAX

typedef ARRAY(uint32_t) id_list;

/* `count` ids, all NO_ID. */
uint32_t *ids_new(size_t count) NEVER_NULL;

static inline uint64_t pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline uint64_t hash_mix(uint64_t value)
{
    value = (value ^ value >> 32) * 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9U;
    return value ^ value >> 32;
}

uint64_t hash_bytes(struct span bytes);

/* Finds ids by hash. The caller keeps the items, and compares each candidate with its key. */
struct id_table {
    struct id_slot {
        uint32_t hash, id_plus_one;
    } * slots;
    size_t count, capacity;
};

struct id_search {
    uint32_t hash;
    size_t slot;
};

static inline struct id_search id_search_start(uint64_t hash)
{
    return (struct id_search){ .hash = (uint32_t)hash, .slot = (uint32_t)hash };
}

/* The next candidate, or NO_ID. */
static inline uint32_t id_table_next(const struct id_table *table, struct id_search *search)
{
    while (table->capacity) {
        struct id_slot slot = table->slots[search->slot++ & (table->capacity - 1)];
        if (slot.id_plus_one == 0 || slot.hash == search->hash)
            return slot.id_plus_one - 1;
    }
    return NO_ID;
}

/* Starts to fetch what a search will look at first. */
static inline void id_table_prefetch(const struct id_table *table, uint64_t hash)
{
    if (table->capacity)
        __builtin_prefetch(&table->slots[(uint32_t)hash & (table->capacity - 1)]);
}

void id_table_add(struct id_table *table, uint64_t hash, uint32_t id);
void id_table_free(struct id_table *table);

/* Maps 64-bit keys to ids. */
struct id_map {
    struct id_table table;
    ARRAY(uint64_t) keys;
    id_list ids;
};

uint32_t id_map_get(const struct id_map *map, uint64_t key);

/* The key's id, to read or set; NO_ID for a new key. Valid until the map next changes. */
uint32_t *id_map_at(struct id_map *map, uint64_t key) NEVER_NULL;
void id_map_free(struct id_map *map);

#endif
