/* Runs a command under a profiler, and keeps the profile, the source and the request together. */
#ifndef HOTLINE_RECORD_RECORD_H
#define HOTLINE_RECORD_RECORD_H

#include <stdio.h>

#include "base/arena.h"
#include "base/error.h"

enum { RECORD_REPEAT_LIMIT = 1000 };

/* Zeroed members are defaults. Strings are borrowed, unless record_request_read made them. */
struct record_request {
    ARRAY(const char *) command;
    const char *folder;   /* to run it in, which needs an output; NULL for the working folder */
    const char *recorder; /* NULL for the best one installed */
    const char *output;   /* NULL for a new name in the working folder */
    bool fresh_name;      /* leave `output` alone, and take the next free name beside it */
    bool memory;
    unsigned repeat;
    struct arena text;
};

struct record_result {
    /* What to open, the main one first: what hotline.profile measured, what hotline.operation
     * timed, and the whole program unless code was marked. Runs follow each other. */
    string_list paths;
    int exit_status;  /* of the last run, or -1 if a signal ended it or it is not known */
    int signal;       /* that ended the last run, or 0 */
    bool interrupted; /* the user stopped it, so the recording is of part of a run */
};

/* Runs the program on the standard streams as they are, and tells `messages` which profiler it
 * chose, how the program ended and what was saved. False when nothing was recorded. Signal
 * handlers and the signal mask are as before when it returns. Free the result in either case. */
bool record(const struct record_request *request, FILE *messages, struct record_result *result,
            struct error *err);
void record_result_free(struct record_result *result);

/* The request that records a saved profile again, once, under a fresh name beside it. False when
 * hotline did not record it. It comes from a file: show it and ask before running it. */
bool record_request_read(const char *profile_path, struct record_request *request,
                         struct error *err);
void record_request_free(struct record_request *request);

/* The command as one line for a shell, after a `cd` if it runs elsewhere; safe on a terminal. */
char *record_request_describe(const struct record_request *request) NEVER_NULL;

/* For --with, the best first; NULL past the last. */
const char *recorder_name(size_t index);

#endif
