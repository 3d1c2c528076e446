/* Writing, copying and removing the files of a recording. */
#ifndef HOTLINE_RECORD_FILES_H
#define HOTLINE_RECORD_FILES_H

#include "base/error.h"
#include "base/span.h"

/* A broken symbolic link exists too. */
bool file_exists(const char *path);

/* These make a new file, and any folders that lead to it. */
bool file_create(const char *path, struct span content, struct error *err);
bool file_copy(const char *from, const char *to, struct error *err);

/* Never follows a symbolic link. */
void remove_tree(const char *path);

/* An absolute path, with links left as they are. */
char *path_from_working_folder(const char *path) NEVER_NULL;

#endif
