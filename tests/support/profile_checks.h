/* Questions that tests ask of a profile straight from a reader. */
#ifndef HOTLINE_TESTS_SUPPORT_PROFILE_CHECKS_H
#define HOTLINE_TESTS_SUPPORT_PROFILE_CHECKS_H

#include "support/testing.h"

/* Loads or refuses JSON that is written with ' for ", to spare the backslashes. */
struct profile *load_json(const char *text);
void assert_json_refused(const char *text, const char *cause);

/* The sum over the samples whose stack reads as `path`: "main:3;parse", with lines where known. */
double stack_amount(const struct profile *profile, enum role role, const char *path);
double sample_total(const struct profile *profile, enum role role);

/* The figure of a function's frame, in a profile without stacks. */
double frame_amount(const struct profile *profile, enum role role, const char *name, uint32_t line);

const struct function *function_record(const struct profile *profile, const char *name);

#endif
