/* Finds and holds the source text of one profile's files. Nothing is read until it is asked for. */
#ifndef HOTLINE_SOURCE_SOURCES_H
#define HOTLINE_SOURCE_SOURCES_H

#include "base/error.h"
#include "model/profile.h"

struct path_map {
    const char *recorded, *local;
};

/* Borrowed: these outlive every `struct sources` made from them. */
struct source_options {
    ARRAY(const char *) folders;
    ARRAY(struct path_map) path_maps;
    const char *git_revision;       /* read files as of this revision, or NULL */
    ARRAY(const char *) my_folders; /* whose code counts as the user's own */
};

enum source_origin {
    SOURCE_MISSING,
    SOURCE_EMBEDDED, /* in the profile */
    SOURCE_SNAPSHOT, /* in PROFILE.source/ */
    SOURCE_GIT,
    SOURCE_NAMED, /* under a folder or a path map that the user gave */
    SOURCE_FOUND, /* at the recorded path, or under the working folder or the profile's */
};

struct source {
    enum source_origin origin;
    const char *path;         /* that was read, or NULL */
    ARRAY(struct span) lines; /* line N is item N - 1; a gap in embedded text has a NULL start */
    const char *warning;      /* why it is missing, or why it may not fit the profile; or NULL */
};

struct sources;

/* `profile_path` is NULL for a profile that is not in a file. */
struct sources *sources_new(const struct profile *profile, const char *profile_path,
                            const struct source_options *options);
void sources_free(struct sources *sources);

/* The text that belongs with the figures. Never NULL. */
const struct source *sources_text(struct sources *sources, file_id file);

/* The user's working copy, to edit: never a snapshot or embedded text. NULL when there is none. */
const char *sources_working_path(struct sources *sources, file_id file);

/* Where `line` of sources_text is in the working copy now, which may have been edited since. */
uint32_t sources_working_line(struct sources *sources, file_id file, uint32_t line);

/* A line, trimmed, if a report may publish it; otherwise NULL. */
const char *sources_quote(struct sources *sources, file_id file, uint32_t line);

/* For asking where files are without reading them. */
struct finder *sources_finder(struct sources *sources);

/* Whether a repository around the named folders, or the working one, has the options' revision. */
bool git_revision_exists(const struct source_options *options, struct error *err);

#endif
