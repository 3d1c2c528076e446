/* Frames that tell nothing about the program: those that launch it or a thread, and the plumbing
 * of the interpreter and of imports between one function and the next. */
#ifndef HOTLINE_CALLS_SCAFFOLDING_H
#define HOTLINE_CALLS_SCAFFOLDING_H

#include "analysis/run.h"

struct scaffolding;

struct scaffolding *scaffolding_new(const struct run *run);
void scaffolding_free(struct scaffolding *scaffolding);

/* A launcher counts only `at_start`, when nothing but scaffolding has called it. */
bool is_scaffolding(struct scaffolding *scaffolding, function_id function, bool at_start);

#endif
