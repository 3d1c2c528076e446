/* Where the functions and classes of a Python file are, going by indentation. */
#ifndef HOTLINE_SOURCE_OUTLINE_H
#define HOTLINE_SOURCE_OUTLINE_H

#include "base/string_pool.h"
#include "source/file_text.h"

struct definition {
    struct span name;
    uint32_t first_line, keyword_line; /* they differ by its decorators */
    uint32_t parent;                   /* or NO_ID */
    size_t indent;
};

struct outline {
    ARRAY(struct definition) definitions;
    id_list owners; /* for each line from the first: its innermost definition, or NO_ID */
    struct string_pool names;
};

/* It refers to the text. */
struct outline outline_python(const struct file_text *text);
void outline_free(struct outline *outline);

/* The name that `def` gave a function: "charge" of "Card.charge". Empty for such as <lambda>. */
struct span defined_name(const char *function_name);

bool outline_defines(const struct outline *outline, struct span name);

/* The definition with that name around the line, or NULL. */
const struct definition *outline_around(const struct outline *outline, uint32_t line,
                                        struct span name);

#endif
