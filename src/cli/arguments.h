/* The words of the command line, read into options. */
#ifndef HOTLINE_CLI_ARGUMENTS_H
#define HOTLINE_CLI_ARGUMENTS_H

#include "cli/config.h"

/* Lists the options that were given, without asking whether they go together. */
bool read_arguments(struct options *options, int argc, char **argv, spec_list *given,
                    struct error *err);

#endif
