/* Saves a profile together with PROFILE.source/: the user's own files that appear in it. */
#ifndef HOTLINE_RECORD_SNAPSHOT_H
#define HOTLINE_RECORD_SNAPSHOT_H

#include "base/error.h"
#include "model/profile.h"

/* Copies the file at `from`, which holds `profile`, to `path`. What was there is replaced only
 * once the copy and the snapshot are whole. `request` is kept in the snapshot. */
bool save_with_source(const struct profile *profile, const char *from, const char *path,
                      const char *request, struct error *err);

/* Where a recorded path goes inside a snapshot. NULL for one that would lead outside it. */
const char *path_in_snapshot(const char *recorded);

#endif
