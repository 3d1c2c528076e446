/* The two sides of a comparison, out of a workspace's runs. */
#ifndef HOTLINE_CLI_SIDES_H
#define HOTLINE_CLI_SIDES_H

#include "cli/workspace.h"
#include "compare/comparison.h"

/* Some runs that are next to each other in the workspace. */
struct run_range {
    size_t first, count;
};

/* It borrows the runs, so free it before reloading one. NULL on failure. */
struct pairing *pair_runs(const struct workspace *workspace,
                          const struct run_range ranges[SIDE_COUNT], struct error *err);

#endif
