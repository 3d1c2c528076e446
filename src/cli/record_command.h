/* hotline record, which goes on to show what it recorded. */
#ifndef HOTLINE_CLI_RECORD_COMMAND_H
#define HOTLINE_CLI_RECORD_COMMAND_H

#include "cli/commands.h"

typedef enum status show_function(const struct options *options, struct error *err);

/* `show` gets the same options, with the recordings as their inputs. */
enum status record_then_show(const struct options *options, show_function *show, struct error *err);

#endif
