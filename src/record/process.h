/* Starts and waits for the program and its profiler, and outlives the signals that stop them. */
#ifndef HOTLINE_RECORD_PROCESS_H
#define HOTLINE_RECORD_PROCESS_H

#include <signal.h>
#include <sys/types.h>

#include "base/array.h"
#include "base/error.h"

/* Descriptors of 0 stand for none. */
struct launch {
    const string_list *command;
    const string_list *environment; /* NAME=VALUE, on top of ours; or NULL */
    const char *log; /* runs it away from the terminal, with its output in this file; or NULL */
    int input;       /* in place of the empty input that goes with a log */
    const int *gate; /* a pipe: it starts once every copy of the writing end is closed; or NULL */
};

/* -1 on failure. Any other process that hotline starts is allowed to trace this one. */
pid_t process_start(const struct launch *launch, struct error *err);

/* These give a status for the macros of <sys/wait.h>. */
int process_wait(pid_t pid);

/* A sampler that may give up before it has recorded anything, and is then started again. */
struct companion {
    struct launch retry;
    const char *output; /* once this is there, its work is done */
    pid_t pid;          /* 0 after it has ended */
    int tries_left;
};

/* Passes on stop signals that were sent to hotline alone. A process that has locked `lock_path`
 * is the program itself, inside a profiler: it gets the signals, and is waited for too. `companion`
 * may be NULL. */
int process_supervise(pid_t pid, const char *lock_path, struct companion *companion);

/* Runs it to its end, and says whether it exited with 0. */
bool process_succeeds(const struct launch *launch);

struct saved_signals {
    struct sigaction actions[4];
    sigset_t mask;
};

/* Between these two, a signal that would end hotline is only noted. */
void signals_catch(struct saved_signals *saved);
void signals_restore(const struct saved_signals *saved);
bool signals_asked_to_stop(void);

#endif
