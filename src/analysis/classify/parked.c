/* Finds the threads that only waited while others worked. */
#include <math.h>
#include <stdlib.h>

#include "analysis/classify/classification.h"

static const double MOSTLY = 0.9;      /* of a thread's time */
static const double ENOUGH_WORK = 0.5; /* by the others, against the longest thread */

struct thread_time {
    double whole, waiting;
};

static struct thread_time *sum_threads(const struct classification *classification)
{
    const struct profile *profile = classification->profile;
    const figures *amounts = &time_metric(profile)->samples;
    struct thread_time *times = xcalloc(profile->threads.count, sizeof *times);
    for (uint32_t sample = 0; sample < amounts->count; sample++) {
        thread_id thread = profile->samples.items[sample].thread;
        double amount = amounts->items[sample];
        if (thread == NO_ID || !(amount > 0))
            continue;
        enum bucket bucket = classify_sample(classification, sample).bucket;
        times[thread].whole += amount;
        if (bucket == BUCKET_IO_WAIT || bucket == BUCKET_WAITING)
            times[thread].waiting += amount;
    }
    return times;
}

bool *find_parked_threads(const struct classification *classification)
{
    size_t count = classification->profile->threads.count;
    struct thread_time *times = sum_threads(classification);
    bool *parked = xcalloc(count, sizeof *parked);
    double longest = 0, work = 0;
    for (thread_id thread = 0; thread < count; thread++) {
        struct thread_time time = times[thread];
        parked[thread] = time.whole > 0 && time.waiting >= MOSTLY * time.whole;
        longest = fmax(longest, time.whole);
        work += parked[thread] ? 0 : time.whole - time.waiting;
    }
    /* With so little work elsewhere, the program really is waiting. */
    if (work < ENOUGH_WORK * longest)
        memset(parked, 0, count * sizeof *parked);
    free(times);
    return parked;
}
