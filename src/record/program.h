/* Finds the Python interpreter behind a command, and what that is asked to run. */
#ifndef HOTLINE_RECORD_PROGRAM_H
#define HOTLINE_RECORD_PROGRAM_H

#include "base/array.h"
#include "base/error.h"

enum target_kind { TARGET_UNKNOWN, TARGET_SCRIPT, TARGET_MODULE, TARGET_CODE };

struct program {
    string_list command; /* that runs it with no profiler */
    string_list python; /* the interpreter and its options; empty if the command does not show it */
    enum target_kind kind;
    string_list target; /* the script, module or code, and then its arguments */
};

/* Free the program whatever the result. */
bool program_identify(const char *const *words, size_t count, struct program *program,
                      struct error *err);
void program_free(struct program *program);

/* A short name for its recordings: "app" for app.py. */
char *program_name(const struct program *program) NEVER_NULL;

/* As a shell would find it. NULL when there is none. */
char *find_executable(const char *name);

void add_words(string_list *list, const string_list *more);

#endif
