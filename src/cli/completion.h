/* Completion scripts for shells, drawn from the option table. completions/ holds copies. */
#ifndef HOTLINE_CLI_COMPLETION_H
#define HOTLINE_CLI_COMPLETION_H

#include <stdio.h>

#include "cli/options.h"

void list_shells(word_list *words);
void print_completions(FILE *out, const char *shell);

#endif
