/* Finds a call in the source, for profiles that say who called whom but not from which line. */
#ifndef HOTLINE_CALLS_CALL_TEXT_H
#define HOTLINE_CALLS_CALL_TEXT_H

#include "analysis/run.h"

/* The first line of the caller's body that has the callee's name before a bracket, or 0. */
uint32_t find_call_in_text(const struct run *run, function_id caller, const char *callee);

#endif
