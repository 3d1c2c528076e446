/* An index of a pprof file, whose parts refer to each other and can come in any order.
 *
 * After a failure the look-ups yield nothing, so it is enough to check `failed` now and then. */
#ifndef HOTLINE_READERS_PPROF_DOCUMENT_H
#define HOTLINE_READERS_PPROF_DOCUMENT_H

#include "base/error.h"
#include "base/hash.h"
#include "readers/pprof/schema.h"

typedef ARRAY(struct span) span_list;

/* Messages with ids. Most writers count from 1, and then no map is needed. */
struct pprof_table {
    const char *noun;
    span_list messages;
    struct id_map rows;
};

struct pprof_document {
    struct span bytes;
    struct error *err;
    bool failed;
    uint64_t work_left;

    span_list strings, sample_types, comments;
    struct pprof_table mappings, locations, functions;
    struct span period_type;
    uint64_t numbers[PROFILE_LAST_FIELD + 1];
};

/* Free the document whatever the result. */
bool pprof_open(struct pprof_document *document, struct span bytes, struct error *err);
void pprof_close(struct pprof_document *document);

void pprof_fail(struct pprof_document *document, const char *format, ...) PRINTF_LIKE(2, 3);

/* Fails when take_field left something of a message. */
void pprof_expect_end(struct pprof_document *document, struct span rest);

/* Counts work that references can multiply, and fails when it outgrows the file. */
void pprof_spend(struct pprof_document *document, size_t work);

struct span pprof_string(struct pprof_document *document, uint64_t index);
uint32_t pprof_mapped_row(struct pprof_document *document, const struct pprof_table *table,
                          uint64_t id);

static inline uint32_t pprof_row(struct pprof_document *document, const struct pprof_table *table,
                                 uint64_t id)
{
    bool is_counted = table->rows.ids.count == 0 && id - 1 < table->messages.count;
    return is_counted ? (uint32_t)(id - 1) : pprof_mapped_row(document, table, id);
}

#endif
