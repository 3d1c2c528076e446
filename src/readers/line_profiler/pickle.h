/* A pickle of one object of a known class, read as data. Nothing is imported or called. */
#ifndef HOTLINE_READERS_LINE_PROFILER_PICKLE_H
#define HOTLINE_READERS_LINE_PROFILER_PICKLE_H

#include "base/error.h"
#include "base/hash.h"

enum pickle_kind {
    PICKLE_NUMBER,
    PICKLE_TEXT,
    PICKLE_TUPLE,
    PICKLE_LIST,
    PICKLE_DICT, /* its items are a key, a value, a key... */
    PICKLE_CLASS,
    PICKLE_OBJECT, /* its one item is its state */
};

struct pickle_value {
    enum pickle_kind kind;
    double number;
    struct span text;
    id_list items; /* index the pickle's values, and may loop */
};

struct pickle {
    ARRAY(struct pickle_value) values;
    const struct pickle_value *state; /* the object's attributes, as a dict */
};

/* The values point into `bytes`. Free the pickle after a failure too. */
bool pickle_read(struct span bytes, const char *class_name, struct pickle *pickle,
                 struct error *err);
void pickle_free(struct pickle *pickle);

/* NULL unless the container has that item, and it is of that kind. */
const struct pickle_value *pickle_item(const struct pickle *pickle,
                                       const struct pickle_value *container, size_t index,
                                       enum pickle_kind kind);
const struct pickle_value *pickle_attribute(const struct pickle *pickle, const char *name,
                                            enum pickle_kind kind);

#endif
