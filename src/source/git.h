/* Files as they were at a git revision. Git runs without a shell, and only in folders that the
 * user chose: never in one that a profile names. */
#ifndef HOTLINE_SOURCE_GIT_H
#define HOTLINE_SOURCE_GIT_H

#include "base/error.h"
#include "source/file_text.h"
#include "source/sources.h"

struct revision;

/* Of the first repository that has it: around a named folder, or the working one. NULL, with the
 * reason, when there is none. */
struct revision *revision_open(const struct source_options *options, struct error *err);
void revision_close(struct revision *revision);

/* The absolute path that the file had then, or NULL. `working_path` is where it is now, or NULL.
 * The caller frees the result. */
char *revision_find(const struct revision *revision, const char *recorded,
                    const char *working_path);

/* The path is one that revision_find gave. */
bool revision_read(const struct revision *revision, const char *path, struct file_text *text,
                   struct error *err);

#endif
