/* Rules, themes, the demo and the Python module, compiled into the binary. */
#ifndef HOTLINE_BASE_EMBEDDED_H
#define HOTLINE_BASE_EMBEDDED_H

#include "base/span.h"

struct embedded_file {
    const char *path; /* from the top of the source tree */
    struct span content;
};

/* In the order of EMBEDDED_FILES in Makefile.am, and ended by a NULL path. */
extern const struct embedded_file embedded_files[];

/* The next file after `previous` (or the first, after NULL) whose path starts with `prefix`. */
const struct embedded_file *embedded_next(const char *prefix, const struct embedded_file *previous);

#endif
