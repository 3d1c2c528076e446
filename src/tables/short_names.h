/* Paths and names without what people do not need to read. */
#ifndef HOTLINE_TABLES_SHORT_NAMES_H
#define HOTLINE_TABLES_SHORT_NAMES_H

#include "base/buffer.h"

/* "orders.py" for the user's own, "numpy/core/numeric.py" for an installed one. */
const char *short_path(const char *path);

/* "<method 'search' of 're.Pattern' objects>" becomes re.Pattern.search. Other names stay. */
void shorten_builtin(struct buffer *name);

#endif
