/* The commands that print or write. Each sets the error only with STATUS_BAD_INPUT. */
#ifndef HOTLINE_CLI_COMMANDS_H
#define HOTLINE_CLI_COMMANDS_H

#include "base/status.h"
#include "cli/options.h"

/* A gate that fails gives its reason on stderr too. The caller flushes and checks stdout. */
enum status run_report(const struct options *options, struct error *err);
enum status run_diff(const struct options *options, struct error *err);
enum status run_merge(const struct options *options, struct error *err);
enum status run_record(const struct options *options, struct error *err);

/* Prints "hotline: ..." on stderr, as one line that is safe for a terminal. */
void tell_user(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
