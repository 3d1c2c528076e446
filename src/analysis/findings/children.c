#include "analysis/findings/children.h"

#include <math.h>
#include <stdlib.h>

#include "base/path.h"

struct known_function {
    const char *file, *name;
};

static const struct known_function waiters[] = {
    { "subprocess.py", "wait" },
    { "subprocess.py", "communicate" },
    { "process.py", "join" },                         /* multiprocessing.Process */
    { "process.py", "wait_result_broken_or_wakeup" }, /* ProcessPoolExecutor */
    { "pool.py", "wait" },                            /* Pool.map and its like */
    { "pool.py", "next" },                            /* Pool.imap */
};

/* multiprocessing's ThreadPool shares the code of its Pool, but runs this in the same process. */
static const struct known_function pool_worker = { "pool.py", "worker" };

static bool is_function(const struct profile *profile, function_id id, struct known_function known)
{
    const struct function *function = &profile->functions.items[id];
    if (function->kind != FUNCTION_PYTHON || function->file == NO_ID)
        return false;
    const char *dot = strrchr(function->name, '.');
    return strcmp(dot ? dot + 1 : function->name, known.name) == 0 &&
           strcmp(path_base_name(profile_path(profile, function->file)), known.file) == 0;
}

static bool waits_for_child(const struct profile *profile, function_id id)
{
    for (size_t i = 0; i < COUNT(waiters); i++)
        if (is_function(profile, id, waiters[i]))
            return true;
    return false;
}

static double time_in_stacks(const struct digest *digest, const bool *is_waiter)
{
    const struct profile *profile = digest->profile;
    bool *is_under = xcalloc(profile->stacks.count, sizeof *is_under);
    for (stack_id stack = 0; stack < profile->stacks.count; stack++) {
        stack_id parent = profile->stacks.items[stack].parent;
        function_id function = stack_function(profile, stack);
        is_under[stack] =
            (parent != NO_ID && is_under[parent]) || (function != NO_ID && is_waiter[function]);
    }
    double time = 0;
    for (size_t i = 0; i < digest->metric->samples.count; i++) {
        struct sample sample = profile->samples.items[i];
        if (sample.stack != NO_ID && is_under[sample.stack] &&
            scope_has_thread(&digest->analysis->scope, sample.thread))
            time += fmax(digest->metric->samples.items[i], 0);
    }
    free(is_under);
    return time;
}

static bool shows_its_workers(const struct profile *profile)
{
    const struct thread *threads = profile->threads.items;
    for (thread_id id = 1; id < profile->threads.count; id++)
        if (!span_equal(span_of(threads[id].process), span_of(threads[0].process)))
            return true;
    for (function_id id = 0; id < profile->functions.count; id++)
        if (is_function(profile, id, pool_worker))
            return true;
    return false;
}

double share_waiting_for_children(const struct digest *digest)
{
    const struct profile *profile = digest->profile;
    if (shows_its_workers(profile))
        return 0;
    bool *is_waiter = xcalloc(profile->functions.count, sizeof *is_waiter);
    double largest_total = 0;
    for (function_id id = 0; id < profile->functions.count; id++) {
        is_waiter[id] = waits_for_child(profile, id);
        if (is_waiter[id])
            largest_total = fmax(largest_total, figure_at(&digest->metric->function_totals, id, 0));
    }
    double time = fmax(largest_total, time_in_stacks(digest, is_waiter));
    free(is_waiter);
    return fmax(percent_of(time * fmax(1, (double)digest->working_threads), digest->working),
                digest_share(digest, (struct part){ ONLY(BUCKET_IO_WAIT), "process" }));
}
