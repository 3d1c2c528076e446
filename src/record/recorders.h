/* The profilers that hotline can run. */
#ifndef HOTLINE_RECORD_RECORDERS_H
#define HOTLINE_RECORD_RECORDERS_H

#include "record/job.h"

struct profiler {
    const char *name;      /* for --with */
    const char *summary;   /* of how it records */
    const char *extension; /* of its profiles */
    bool is_default;       /* may be chosen unasked */
    bool measures_memory;
    bool needs_interpreter; /* so it cannot record a command that starts Python out of sight */
    const char *when_empty; /* why a run may leave no profile, and what to do */

    /* Whether it is there, and can record this job. Neither runs the program; the error says how to
     * put things right. NULL for one that always is. */
    bool (*is_installed)(struct job *job, struct error *err);
    bool (*check)(struct job *job, struct error *err);

    /* Runs the program, to leave a profile in the staging folder and the status that wait() gave.
     */
    bool (*run)(struct job *job, int *status, struct error *err);
};

/* The one that is named, or with NULL the best that works. NULL when it cannot record the job.
 * Adds to `notes` why any better one that is installed was passed over. */
const struct profiler *choose_profiler(const char *name, struct job *job, string_list *notes,
                                       struct error *err);

#endif
