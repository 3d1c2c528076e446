/* Growing bytes. A zeroed buffer is empty; once written to, it ends in a NUL. */
#ifndef HOTLINE_BASE_BUFFER_H
#define HOTLINE_BASE_BUFFER_H

#include "base/memory.h"
#include "base/span.h"

struct buffer {
    char *bytes;
    size_t length, capacity;
};

/* Makes room for `extra` more bytes and a NUL, and returns where they go. */
char *buffer_reserve(struct buffer *buffer, size_t extra) NEVER_NULL;
void buffer_add(struct buffer *buffer, struct span bytes);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_byte(struct buffer *buffer, char byte);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_truncate(struct buffer *buffer, size_t length);

struct span buffer_span(const struct buffer *buffer);
const char *buffer_text(const struct buffer *buffer) NEVER_NULL;

/* Hands the text over, and leaves the buffer empty. */
char *buffer_release(struct buffer *buffer) NEVER_NULL;
void buffer_free(struct buffer *buffer);

#endif
