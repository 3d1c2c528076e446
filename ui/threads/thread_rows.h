/* The rows of the Threads view: all threads together, each process, and each thread. */
#ifndef HOTLINE_UI_THREADS_THREAD_ROWS_H
#define HOTLINE_UI_THREADS_THREAD_ROWS_H

#include "analysis/analysis.h"
#include "base/regex.h"

struct thread_row {
    enum { ALL_THREADS, ONE_PROCESS, ONE_THREAD } kind;
    const char *name;
    const char *process; /* of a thread or a process, or NULL */
    thread_id thread;    /* NO_ID for one that only the base run has */
    bool is_nested;      /* under its process's row */
    bool is_parked;
    struct thread_cost cost, base_cost;
    double process_amount;
};

typedef ARRAY(struct thread_row) thread_row_list;

/* The costliest first. `base`, whose threads are paired by name, and `filter` may be NULL. */
thread_row_list list_thread_rows(const struct analysis *analysis, const struct analysis *base,
                                 struct regex *filter);

bool row_holds_thread(const struct thread_row *row, const struct profile *profile,
                      thread_id thread);

#endif
