#include "analysis/run.h"

#include <stdlib.h>

#include "analysis/outermost.h"
#include "source/ownership.h"

struct run *run_new(const char *name, const char *path, struct profile *profile,
                    const struct rules *rules, const struct source_options *options)
{
    struct run *run = xcalloc(1, sizeof *run);
    run->name = xstrdup(name);
    run->profile = profile;
    run->stack_marks = mark_outermost(profile);
    run->sources = sources_new(profile, path, options);
    run->is_mine = find_own_functions(profile, run->sources, options);
    run->classification = classification_new(profile, rules, run->sources, run->is_mine);
    return run;
}

void run_free(struct run *run)
{
    if (!run)
        return;
    classification_free(run->classification);
    free(run->is_mine);
    sources_free(run->sources);
    free(run->stack_marks);
    profile_free(run->profile);
    free(run->name);
    free(run);
}
