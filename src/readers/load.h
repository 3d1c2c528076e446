/* From bytes to a profile: recognises the format by content and runs its reader. */
#ifndef HOTLINE_READERS_LOAD_H
#define HOTLINE_READERS_LOAD_H

#include "input/stream.h"
#include "model/profile.h"

struct load_options {
    const char *format;  /* NULL to recognise it */
    uint64_t size_limit; /* 0 for the default */
    struct progress progress;
    bool gathers_addresses; /* as builder_gather_addresses */
};

/* NULL on failure, with an error that names the file. "-" is standard input. */
struct profile *load_file(const char *path, const struct load_options *options, struct error *err);
struct profile *load_memory(const char *name, struct span bytes, const struct load_options *options,
                            struct error *err);

/* What to call the path in a message. */
const char *input_name(const char *path);

bool is_format_name(const char *name);

#endif
