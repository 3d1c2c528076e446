/* What the user asked for, on the command line and in the configuration file. */
#ifndef HOTLINE_CLI_OPTIONS_H
#define HOTLINE_CLI_OPTIONS_H

#include "analysis/severity.h"
#include "base/error.h"
#include "source/sources.h"

enum command {
    COMMAND_EXPLORE, /* when none is named */
    COMMAND_REPORT,
    COMMAND_DIFF,
    COMMAND_MERGE,
    COMMAND_RECORD,
    COMMAND_COUNT
};

enum report_form { FORM_TEXT, FORM_MARKDOWN, FORM_CSV, FORM_JSON };

struct input_file {
    const char *path;   /* "-" is standard input */
    const char *format; /* NULL to recognise it */
    bool is_base;       /* of a comparison */
};

/* A `key ACTION = KEYS` line of the configuration file. The explorer checks it. */
struct key_setting {
    const char *action, *keys;
    const char *file;
    long line;
};

typedef ARRAY(const char *) word_list;

/* Text that was not given is NULL, and a gate that was not set is NAN. */
struct options { /* NOLINT(clang-analyzer-optin.performance.Padding): there is only one */
    enum command command;
    bool wants_help, wants_version, no_config;
    const char *completions; /* the shell to print them for */

    /* What to read. In a comparison the base side comes first, and neither side is empty. */
    ARRAY(struct input_file) inputs; /* empty for the demo */
    bool demo, merge, watch;
    const char *format; /* already applied to the inputs */
    uint64_t max_size;  /* 0 for the default */
    word_list rule_files;
    struct source_options sources, base_sources;

    /* What to look at. */
    const char *metric, *sort, *filter, *thread;
    bool mine;

    /* Reports. */
    bool wants_report; /* by the command, a form or a gate; never the explorer then */
    enum report_form form;
    const char *csv_table;
    size_t top;
    enum resource focus; /* RESOURCE_COUNT for all */
    struct thresholds thresholds;

    /* Gates, in percent. */
    double python_cpu_limit, slower_limit, memory_growth_limit;
    bool fail_if_leak;

    /* Looks. */
    const char *theme;
    bool ascii, no_mouse;
    ARRAY(struct key_setting) keys;

    /* Merging and recording. */
    const char *output;
    const char *recorder;
    bool memory;
    size_t repeat;        /* at least 1 */
    char *const *program; /* the command to record and its arguments, ended by NULL */

    struct arena text; /* of the configuration file, and whatever else is not in argv */
};

/* As if nothing had been given. */
struct options default_options(void);

/* Reads the arguments, which must outlive the options, and then the configuration file. Free the
 * options whatever the result. */
bool options_parse(struct options *options, int argc, char **argv, struct error *err);
void options_free(struct options *options);

#endif
