/* A folder that may hold source. It is listed once, so that a miss costs no system call. */
#ifndef HOTLINE_SOURCE_FOLDER_H
#define HOTLINE_SOURCE_FOLDER_H

#include "base/string_pool.h"

struct folder {
    char *path; /* absolute and without links; NULL when there is no such folder */

    bool is_listed, has_too_many_names;
    struct string_pool names;

    bool is_searched;
    struct string_pool base_names; /* of the files further down */
    ARRAY(string_list) paths;      /* for each of those names */
};

struct folder folder_open(const char *path);
void folder_close(struct folder *folder);

/* The path of the regular file at `tail`, or NULL. The caller frees it. */
char *folder_find(struct folder *folder, const char *tail);

/* The same for the one file, a few levels down at most, whose path ends in `tail`. */
char *folder_search(struct folder *folder, const char *tail);

#endif
