/* Writes the marshalled dict that Python's pstats loads. */
#include <math.h>
#include <stdlib.h>

#include "writers/pstats_rows.h"
#include "writers/writer.h"

enum { FLAG_REF = 0x80, BIG_DIGIT_BITS = 15, BIG_DIGIT_BASE = 1 << BIG_DIGIT_BITS };

/* As pyinstrument writes it. */
#define UNCOUNTED (-1.0)

struct dump {
    FILE *out;
    const struct pstats_rows *rows;
    uint32_t *slots; /* of each name, once it is written */
    uint32_t slot_count;
};

static void put_bytes(FILE *out, uint64_t value, int size)
{
    for (int i = 0; i < size; i++)
        putc((int)(value >> 8 * i & 0xff), out);
}

static void put_typed(FILE *out, int type, uint64_t value, int size)
{
    putc(type, out);
    put_bytes(out, value, size);
}

static void put_count(FILE *out, double count)
{
    count = count >= 0 && isfinite(count) ? round(count) : UNCOUNTED;
    if (count <= INT32_MAX) {
        put_typed(out, 'i', (uint32_t)(int32_t)count, 4);
        return;
    }
    int digits = ilogb(count) / BIG_DIGIT_BITS + 1;
    put_typed(out, 'l', (uint64_t)digits, 4);
    for (int i = 0; i < digits; i++)
        put_bytes(out, (uint64_t)fmod(ldexp(count, -i * BIG_DIGIT_BITS), BIG_DIGIT_BASE), 2);
}

static void put_seconds(FILE *out, double seconds)
{
    uint64_t bits = 0;
    if (!isnan(seconds))
        memcpy(&bits, &seconds, sizeof bits);
    put_typed(out, 'g', bits, 8);
}

static void put_text(FILE *out, const char *text)
{
    put_typed(out, 'u', strlen(text), 4);
    fputs(text, out);
}

static void put_key(struct dump *dump, uint32_t index)
{
    if (dump->slots[index] != NO_ID) {
        put_typed(dump->out, 'r', dump->slots[index], 4);
        return;
    }
    const struct pstats_name *name = &dump->rows->names.items[index];
    dump->slots[index] = dump->slot_count++;
    put_typed(dump->out, ')' | FLAG_REF, 3, 1);
    put_text(dump->out, name->file);
    put_count(dump->out, name->line);
    put_text(dump->out, name->name);
}

/* An edge without times is a bare count, as the profile module writes it. */
static void put_edge(struct dump *dump, struct pstats_cost edge)
{
    put_key(dump, edge.caller);
    if (isnan(edge.total)) {
        put_count(dump->out, edge.calls);
        return;
    }
    put_typed(dump->out, ')', 4, 1);
    put_count(dump->out, edge.calls);
    put_count(dump->out, edge.calls - edge.recursions);
    put_seconds(dump->out, edge.self);
    put_seconds(dump->out, edge.total);
}

/* `costs` are one callee's. pstats has no way to say that a total is unknown, so such a one is the
 * least that it can be. */
static void put_entry(struct dump *dump, const struct pstats_cost *costs, size_t count)
{
    struct pstats_cost entry = { costs->callee, NO_ID, NAN, NAN, NAN };
    if (costs[count - 1].caller == NO_ID)
        entry = costs[--count];
    double least_total = entry.self;
    for (size_t i = 0; i < count; i++)
        if (costs[i].caller != entry.callee)
            least_total = fmax(least_total, costs[i].total);
    put_key(dump, entry.callee);
    put_typed(dump->out, ')', 5, 1);
    put_count(dump->out, entry.calls - entry.recursions);
    put_count(dump->out, entry.calls);
    put_seconds(dump->out, entry.self);
    put_seconds(dump->out, isnan(entry.total) ? least_total : entry.total);
    putc('{', dump->out);
    for (size_t i = 0; i < count; i++)
        put_edge(dump, costs[i]);
    putc('0', dump->out);
}

static void put_entries(const struct pstats_rows *rows, FILE *out)
{
    struct dump dump = { out, rows, ids_new(rows->names.count) };
    const struct pstats_cost *costs = rows->costs.items;
    putc('{', out);
    for (size_t start = 0, end = 0; start < rows->costs.count; start = end) {
        while (end < rows->costs.count && costs[end].callee == costs[start].callee)
            end++;
        put_entry(&dump, costs + start, end - start);
    }
    putc('0', out);
    free(dump.slots);
}

bool write_pstats(const struct profile *profile, FILE *out, struct error *err)
{
    struct pstats_rows rows;
    bool can_hold = pstats_rows_of(profile, &rows, err);
    if (can_hold)
        put_entries(&rows, out);
    pstats_rows_free(&rows);
    return can_hold;
}
