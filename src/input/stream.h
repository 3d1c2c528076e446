/* The bytes of a file, a pipe or memory, with gzip undone, even twice over. */
#ifndef HOTLINE_INPUT_STREAM_H
#define HOTLINE_INPUT_STREAM_H

#include "base/error.h"
#include "base/span.h"

/* Called often during a load. `total` is 0 when unknown. Returning false cancels the load. */
struct progress {
    bool (*update)(void *context, uint64_t done, uint64_t total);
    void *context;
};

struct stream;

/* "-" is standard input. NULL on failure. */
struct stream *stream_open(const char *path, struct progress progress, struct error *err);
struct stream *stream_from_memory(struct span bytes);
void stream_close(struct stream *stream);

/* Reads up to `room` bytes; `got` is 0 at the end. */
bool stream_read(struct stream *stream, char *out, size_t room, size_t *got, struct error *err);

/* How many bytes it will give in all, having given so many. 0 unless that is plain to see: for a
 * file that is not packed, or is packed far more tightly than any profile. */
double stream_foreseen_size(const struct stream *stream, uint64_t given);

#endif
