/* Recognises collapsed stacks, which have no mark, by how many lines are rows. */
#ifndef HOTLINE_READERS_COLLAPSED_PROBE_H
#define HOTLINE_READERS_COLLAPSED_PROBE_H

#include "readers/reader.h"

/* Sure only when the rows clearly are stacks, so that a report far down a log still wins. */
enum match probe_collapsed(struct span head);

#endif
