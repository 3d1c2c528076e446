/* Defaults from $XDG_CONFIG_HOME/hotline/config. */
#ifndef HOTLINE_CLI_CONFIG_H
#define HOTLINE_CLI_CONFIG_H

#include "cli/option_table.h"

typedef ARRAY(const struct option_spec *) spec_list;

bool has_spec(const spec_list *specs, const struct option_spec *spec);

/* Sets what the command takes and the command line has not `given`; lists grow at their ends. Every
 * line is checked, and an error names the file and the line. There need not be a file. */
bool read_config(struct options *options, const spec_list *given, struct error *err);

#endif
