/* Tells the user's own code from the standard library, installed packages and native code. */
#ifndef HOTLINE_SOURCE_OWNERSHIP_H
#define HOTLINE_SOURCE_OWNERSHIP_H

#include "source/sources.h"

/* A flag for each function of the profile. The caller frees it. */
bool *find_own_functions(const struct profile *profile, struct sources *sources,
                         const struct source_options *options);

#endif
