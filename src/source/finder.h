/* Finds, on this machine, the files that a profile names. */
#ifndef HOTLINE_SOURCE_FINDER_H
#define HOTLINE_SOURCE_FINDER_H

#include "source/fit.h"
#include "source/folder.h"
#include "source/libraries.h"
#include "source/sources.h"

typedef ARRAY(struct folder) folder_list;

struct finder {
    const struct profile *profile;
    const struct source_options *options;
    struct library_names libraries;
    struct fit_checker checker;
    folder_list snapshot; /* PROFILE.source/, if there is one */
    folder_list named;    /* by --source-dir, then as the user's own */
    folder_list nearby;   /* the working folder, the profile's, and their src/ */
    string_list publishable;
};

struct found_file {
    char *path; /* or NULL; the caller frees it */
    enum source_origin origin;
};

void finder_open(struct finder *finder, const struct profile *profile, const char *profile_path,
                 const struct source_options *options);
void finder_close(struct finder *finder);

/* The copy that belongs with the figures, which may be in the snapshot. */
struct found_file find_recorded_copy(struct finder *finder, file_id file);
struct found_file find_working_copy(struct finder *finder, file_id file);

/* Whether the file at `path` defines most of the functions that were recorded in `file`. */
bool holds_recorded_functions(struct finder *finder, file_id file, const char *path);

/* Whether a file's path gives cause to think that it is a library's. */
bool may_be_library_file(const struct finder *finder, file_id file);

/* Whether a report may quote the file. The path must be absolute and without links. */
bool may_publish(const struct finder *finder, const char *real_path);

#endif
