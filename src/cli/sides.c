#include "cli/sides.h"

/* NULL for the demo and for standard input. */
static const char *path_of_run(const struct workspace *workspace, size_t run)
{
    for (size_t i = 0; i < workspace->origins.count; i++)
        if (workspace->origins.items[i].run == run && workspace_can_reload(workspace, run))
            return workspace->origins.items[i].file.path;
    return NULL;
}

struct pairing *pair_runs(const struct workspace *workspace,
                          const struct run_range ranges[SIDE_COUNT], struct error *err)
{
    const struct options *options = workspace->options;
    struct side_input inputs[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        size_t first = ranges[side].first;
        inputs[side] = (struct side_input){
            .runs = workspace->runs.items + first,
            .count = ranges[side].count,
            .path = path_of_run(workspace, first),
            .rules = workspace->rules,
            .sources = first < workspace->base_count ? &options->base_sources : &options->sources,
        };
    }
    return pairing_new(inputs, err);
}
