/* What a recorded path alone says about whose code it is. */
#ifndef HOTLINE_SOURCE_LIBRARIES_H
#define HOTLINE_SOURCE_LIBRARIES_H

#include "base/string_pool.h"

/* The lists of module names in this folder. */
struct library_names {
    struct string_pool standard, standard_inner, packages, go_standard;
};

void library_names_load(struct library_names *names);
void library_names_free(struct library_names *names);

/* Whether the path runs through a folder of a standard library or of installed packages. */
bool is_in_library_folder(const char *path);

/* Whether a shortened path, such as "json/decoder.py", starts with the name of a library. */
bool is_named_like_library(const struct library_names *names, const char *path);

/* Whether a base name, such as "decoder.py", is that of a module in a standard package. */
bool is_named_like_inner_module(const struct library_names *names, const char *path);

/* Whether it names no file, as <string> and node:fs do. */
bool is_pseudo_path(const char *path);
bool is_python_path(const char *path);

#endif
