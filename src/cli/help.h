/* --help, drawn from the option table. */
#ifndef HOTLINE_CLI_HELP_H
#define HOTLINE_CLI_HELP_H

#include <stdio.h>

#include "cli/options.h"

void print_help(FILE *out, enum command command);

#endif
