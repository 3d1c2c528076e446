/* Callgrind's compressed names: "(12) name" defines a number, and "(12)" uses it. */
#ifndef HOTLINE_READERS_CALLGRIND_CALLGRIND_NAMES_H
#define HOTLINE_READERS_CALLGRIND_CALLGRIND_NAMES_H

#include "model/builder.h"

enum name_table { NAMES_OF_OBJECTS, NAMES_OF_FILES, NAMES_OF_FUNCTIONS, NAME_TABLE_COUNT };

/* Zeroed but for `out`, it is ready. */
struct callgrind_names {
    struct builder *out;
    struct string_pool texts;
    struct id_map numbered[NAME_TABLE_COUNT];

    /* What was made of them, so that a long name is not hashed at each use. */
    struct id_map files, places, functions;
};

/* These are ids of texts, with NO_ID for unknown. */
struct callgrind_function {
    uint32_t object, file, name;
};

uint32_t callgrind_name(struct callgrind_names *names, enum name_table table, struct span value);
file_id callgrind_file(struct callgrind_names *names, uint32_t text);
function_id callgrind_function(struct callgrind_names *names, struct callgrind_function function);
void callgrind_names_free(struct callgrind_names *names);

#endif
