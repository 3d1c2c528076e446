/* Recognises pprof, which has no magic number, by the shapes of its messages. */
#ifndef HOTLINE_READERS_PPROF_PROBE_H
#define HOTLINE_READERS_PPROF_PROBE_H

#include "readers/reader.h"

enum match probe_pprof(struct span head);

#endif
