#include "base/progress.h"

static double share_of_whole(struct progress step, double share)
{
    return step.before + share * (1 - step.before - step.after);
}

struct progress progress_part(struct progress step, double from, double to)
{
    return (struct progress){ step.update, step.context, share_of_whole(step, from),
                              1 - share_of_whole(step, to) };
}

struct progress progress_turn(struct progress step, size_t index, size_t count)
{
    return progress_part(step, (double)index / (double)count, (double)(index + 1) / (double)count);
}

bool progress_report(struct progress step, double share, uint64_t bytes, struct error *err)
{
    return !step.update || step.update(step.context, share_of_whole(step, share), bytes) ||
           fail(err, 0, "loading was cancelled");
}
