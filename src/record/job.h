/* One program to record, and the ways in which a recorder can run it and its own tools. */
#ifndef HOTLINE_RECORD_JOB_H
#define HOTLINE_RECORD_JOB_H

#include "record/program.h"
#include "record/staging.h"

struct job {
    struct program program;
    struct staging staging;
    bool memory;

    /* What a recorder's check finds out. */
    char *executable;
    bool has_native_frames; /* py-spy */
    bool has_subcommands;   /* Scalene, from 2.0 */
    const char *warning;    /* not yet told to the user; or NULL */
};

void job_free(struct job *job);
const char *job_interpreter(const struct job *job);

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define ADD(command, ...) add_all(command, WORDS(__VA_ARGS__))
void add_all(string_list *command, const char *const *words);

/* These three free the command. The first keeps its output in the staging log. */
bool run_quietly(const struct job *job, string_list *command);

/* For a profiler that starts the program itself. */
bool run_wrapped(const struct job *job, string_list *command, int *status, struct error *err);

/* For a sampler that takes the program's pid as its last argument. The program stays our own
 * child, so its output, Ctrl-C and exit status are its own; the sampler's status means nothing. */
struct attachment {
    string_list command;
    string_list retry;  /* if that gives up while the program runs; empty for no second try */
    bool holds_program; /* at its start, until the sampler closes its input */
    bool was_retried;
};

/* Frees both commands. */
bool run_attached(const struct job *job, struct attachment *sampler, int *status,
                  struct error *err);

bool python_runs(const struct job *job, const char *code);

/* Sets `executable`. A virtual environment's own tools count, even when it is not activated. */
bool find_tool(struct job *job, const char *name);

/* Tries a sampler on an idle interpreter, whose pid is added to the words. */
bool can_attach(const struct job *job, const char *const *words);

/* These set an error that says what to do, and are false. The first goes by the log. */
bool explain_refusal(const struct job *job, const char *name, struct error *err);
bool explain_missing_package(const struct job *job, const char *name, struct error *err);

#endif
