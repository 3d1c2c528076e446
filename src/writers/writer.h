/* Profiles as files for other tools. The bytes do not depend on the order of a profile's tables. */
#ifndef HOTLINE_WRITERS_WRITER_H
#define HOTLINE_WRITERS_WRITER_H

#include <stdio.h>

#include "base/error.h"
#include "model/profile.h"

/* These fail, with the reason, on a profile that the format cannot hold. The caller checks the
 * stream for errors. */
bool write_collapsed(const struct profile *profile, FILE *out, struct error *err);
bool write_pstats(const struct profile *profile, FILE *out, struct error *err);
bool write_pprof(const struct profile *profile, FILE *out, struct error *err); /* gzipped */

struct writer {
    const char *name;
    const char *extensions[4]; /* ended by NULL */
    bool holds_every_metric;
    bool (*write)(const struct profile *profile, FILE *out, struct error *err);
};

/* By the extension. NULL for any other, with an error that names the choices. */
const struct writer *writer_for_path(const char *path, struct error *err);

/* A failure names the file, and leaves it as it was. */
bool write_profile(const struct writer *writer, const struct profile *profile, const char *path,
                   struct error *err);

#endif
