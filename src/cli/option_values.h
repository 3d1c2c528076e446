/* How each kind of option checks and keeps its value, and which values it offers. */
#ifndef HOTLINE_CLI_OPTION_VALUES_H
#define HOTLINE_CLI_OPTION_VALUES_H

#include "cli/option_table.h"

typedef bool option_setter(const struct option_spec *spec, struct options *options,
                           const char *value, struct error *err);

/* These set the member at the option's offset. */
option_setter set_flag, set_text, set_choice, set_pattern, set_count, set_number, set_size,
    add_text;

option_setter set_form, set_focus, add_path_map, add_collapsed_input, end_base_side;

/* A lasting copy, with ~ as the home folder. */
const char *keep_path(struct options *options, struct span path);

void list_csv_tables(word_list *words);
void list_formats(word_list *words);
void list_focuses(word_list *words);
void list_common_metrics(word_list *words);
void list_recorders(word_list *words);

#endif
