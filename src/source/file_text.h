/* A source file's bytes as lines of UTF-8. */
#ifndef HOTLINE_SOURCE_FILE_TEXT_H
#define HOTLINE_SOURCE_FILE_TEXT_H

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

enum { SOURCE_SIZE_LIMIT = 16 << 20 };

struct file_text {
    struct buffer bytes;
    ARRAY(struct span) lines;
};

bool file_text_read(struct file_text *text, const char *path, struct error *err);

/* Fills `lines` from `bytes`. Drops a byte order mark, and takes what is not UTF-8 as Latin-1. */
void file_text_split(struct file_text *text);
void file_text_free(struct file_text *text);

#endif
