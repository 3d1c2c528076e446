#include "cli/option_table.h"

#include <math.h>

#include "cli/completion.h"
#include "cli/option_values.h"
#include "record/record.h"

const struct command_spec command_specs[COMMAND_COUNT] = {
    [COMMAND_EXPLORE] = {
        .summary = "Explore profiles; off a terminal, print the text report",
        .usages = { "hotline [OPTION...] PROFILE...", "hotline --demo" },
        .examples = {
            { "hotline --demo", "Look round the built-in sample" },
            { "hotline record -- python app.py", "Profile a program, and open the result" },
            { "hotline out.prof --source-dir src", "Open a profile made elsewhere" },
            { "hotline diff before.prof after.prof", "See what an edit changed" },
        },
    },
    [COMMAND_REPORT] = {
        .name = "report",
        .summary = "Print a report as text, Markdown, CSV or JSON",
        .usages = { "hotline report [--json | --markdown | --csv TABLE] [OPTION...] PROFILE..." },
        .examples = {
            { "hotline report --mine out.prof", "Charge libraries to my own code" },
            { "hotline report --markdown out.json", "For a pull request" },
            { "hotline report --csv lines out.json", "For a spreadsheet" },
            { "hotline report --fail-if-leak out.json", "As a check in CI" },
        },
    },
    [COMMAND_DIFF] = {
        .name = "diff",
        .summary = "Compare two runs, or repeated runs a side",
        .usages = { "hotline diff [OPTION...] BASE NEW",
                    "hotline diff [OPTION...] BASE... --vs NEW..." },
        .examples = {
            { "hotline diff old.prof new.prof", "Side by side" },
            { "hotline diff old.prof new.prof --base-rev HEAD", "Old source from git" },
            { "hotline diff old/* --vs new/* --fail-if-slower 10", "As a check in CI" },
        },
    },
    [COMMAND_MERGE] = {
        .name = "merge",
        .summary = "Add profiles into one file",
        .usages = { "hotline merge -o OUT [OPTION...] PROFILE..." },
        .examples = {
            { "hotline merge -o all.prof worker-*.prof", "As pstats" },
            { "hotline merge -o all.folded run-*.txt", "As collapsed stacks" },
        },
    },
    [COMMAND_RECORD] = {
        .name = "record",
        .summary = "Run a program under a profiler, and open the result",
        .usages = { "hotline record [--with RECORDER] [-o OUT] [OPTION...] -- COMMAND..." },
        .examples = {
            { "hotline record -- python app.py data.csv", "With the best profiler installed" },
            { "hotline record --memory -- python -m app", "With one that measures memory" },
            { "hotline record --repeat 5 -- pytest", "Five runs, for diff --vs" },
        },
    },
};

const char *const option_group_titles[GROUP_COUNT] = {
    [GROUP_RECORD] = "Recording and merging",
    [GROUP_INPUT] = "What to read",
    [GROUP_VIEW] = "What to look at",
    [GROUP_REPORT] = "Reports",
    [GROUP_GATE] = "Gates, which exit with 1 when they fail",
    [GROUP_SOURCE] = "Source and rules",
    [GROUP_LOOKS] = "Looks",
    [GROUP_OTHER] = "Other",
};

enum {
    EXPLORE = 1 << COMMAND_EXPLORE,
    REPORT = 1 << COMMAND_REPORT,
    DIFF = 1 << COMMAND_DIFF,
    MERGE = 1 << COMMAND_MERGE,
    RECORD = 1 << COMMAND_RECORD,

    READING = EXPLORE | REPORT | DIFF,
    REPORTING = EXPLORE | REPORT | RECORD,
    SHOWING = READING | RECORD,
    ON_SCREEN = EXPLORE | DIFF | RECORD,
    ANY = SHOWING | MERGE,
};

#define SETS(setter, member) .set = (setter), .offset = offsetof(struct options, member)

/* clang-format off */
const struct option_spec option_specs[] = {
    { "output", "OUT", "Write to this file",
      GROUP_RECORD, MERGE | RECORD, TAKES_FILE, SETS(set_text, output), .letter = 'o' },
    { "with", "RECORDER", "The profiler to run",
      GROUP_RECORD, RECORD, IN_CONFIG, SETS(set_choice, recorder), .list_values = list_recorders },
    { "memory", NULL, "Use a profiler that measures memory",
      GROUP_RECORD, RECORD, 0, SETS(set_flag, memory) },
    { "repeat", "N", "Record this many runs",
      GROUP_RECORD, RECORD, 0, SETS(set_count, repeat), .limit = RECORD_REPEAT_LIMIT },

    { "demo", NULL, "Use the built-in before and after sample",
      GROUP_INPUT, READING, 0, SETS(set_flag, demo) },
    { "vs", NULL, "End the base runs, and start the new ones",
      GROUP_INPUT, DIFF, 0, end_base_side },
    { "format", "NAME", "Force a reader",
      GROUP_INPUT, READING | MERGE, 0, SETS(set_choice, format), .list_values = list_formats },
    { "collapsed", "FILE", "Read this file as collapsed stacks",
      GROUP_INPUT, READING | MERGE, REPEATS | TAKES_FILE, add_collapsed_input },
    { "merge", NULL, "Add the inputs into one profile",
      GROUP_INPUT, READING, 0, SETS(set_flag, merge) },
    { "watch", NULL, "Reload when an input changes",
      GROUP_INPUT, EXPLORE | DIFF, 0, SETS(set_flag, watch) },
    { "max-size", "SIZE", "The most to read from one input (default 4G)",
      GROUP_INPUT, ANY, IN_CONFIG, SETS(set_size, max_size) },

    { "metric", "NAME", "What to measure by, if the profile has it",
      GROUP_VIEW, SHOWING, 0, SETS(set_text, metric), .list_values = list_common_metrics },
    { "sort", "COLUMN", "Sort each table that has this column",
      GROUP_VIEW, SHOWING, 0, SETS(set_text, sort) },
    { "filter", "REGEX", "Only rows that match",
      GROUP_VIEW, SHOWING, 0, SETS(set_pattern, filter) },
    { "thread", "REGEX", "Only threads whose name matches",
      GROUP_VIEW, SHOWING, 0, SETS(set_pattern, thread) },
    { "mine", NULL, "Charge libraries and native code to my own code",
      GROUP_VIEW, SHOWING, IN_CONFIG, SETS(set_flag, mine) },

    { "json", NULL, "Print JSON",
      GROUP_REPORT, SHOWING, IMPLIES_REPORT, set_form, .form = FORM_JSON },
    { "markdown", NULL, "Print Markdown, for a pull request",
      GROUP_REPORT, SHOWING, IMPLIES_REPORT, set_form, .form = FORM_MARKDOWN },
    { "csv", "TABLE", "Print one table as CSV",
      GROUP_REPORT, SHOWING, IMPLIES_REPORT, SETS(set_form, csv_table), .form = FORM_CSV,
      .list_values = list_csv_tables },
    { "top", "N", "Rows in each table (default 10)",
      GROUP_REPORT, SHOWING, IN_CONFIG, SETS(set_count, top), .limit = INFINITY },
    { "focus", "KIND", "Which bottlenecks to list",
      GROUP_REPORT, REPORTING, IN_CONFIG, set_focus, .list_values = list_focuses },
    { "cpu-threshold", "PCT", "The share of the time that makes a bottleneck (default 5)",
      GROUP_REPORT, REPORTING, IN_CONFIG, SETS(set_number, thresholds.of[RESOURCE_CPU]),
      .limit = 100 },
    { "memory-threshold", "MB", "The peak that makes a bottleneck (default 10)",
      GROUP_REPORT, REPORTING, IN_CONFIG, SETS(set_number, thresholds.of[RESOURCE_MEMORY]),
      .limit = INFINITY },

    { "fail-if-python-cpu-over", "PCT", "Fail if bytecode takes more of the time",
      GROUP_GATE, REPORTING, IMPLIES_REPORT, SETS(set_number, python_cpu_limit), .limit = 100 },
    { "fail-if-leak", NULL, "Fail if Scalene found a likely leak",
      GROUP_GATE, REPORTING, IMPLIES_REPORT, SETS(set_flag, fail_if_leak) },
    { "fail-if-slower", "PCT", "Fail if the run, or one function, grew by more",
      GROUP_GATE, DIFF, IMPLIES_REPORT, SETS(set_number, slower_limit), .limit = INFINITY },
    { "fail-if-memory-grows", "PCT", "Fail if peak memory grew by more",
      GROUP_GATE, DIFF, IMPLIES_REPORT, SETS(set_number, memory_growth_limit), .limit = INFINITY },

    { "source-dir", "DIR", "Look for source here",
      GROUP_SOURCE, SHOWING, IN_CONFIG | REPEATS | TAKES_FOLDER, SETS(add_text, sources.folders) },
    { "path-map", "OLD=NEW", "Read paths that start with OLD from NEW",
      GROUP_SOURCE, SHOWING, IN_CONFIG | REPEATS, add_path_map },
    { "base-source", "DIR", "Look for the base run's source here",
      GROUP_SOURCE, EXPLORE | DIFF, REPEATS | TAKES_FOLDER, SETS(add_text, base_sources.folders) },
    { "base-rev", "GITREV", "Take the base run's source from this revision",
      GROUP_SOURCE, EXPLORE | DIFF, 0, SETS(set_text, base_sources.git_revision) },
    { "my-code", "DIR", "Count the code under this folder as mine",
      GROUP_SOURCE, SHOWING, IN_CONFIG | REPEATS | TAKES_FOLDER,
      SETS(add_text, sources.my_folders) },
    { "rules", "FILE", "Classify by these rules before the built-in ones",
      GROUP_SOURCE, SHOWING, IN_CONFIG | REPEATS | TAKES_FILE, SETS(add_text, rule_files) },

    { "theme", "NAME|FILE", "The explorer's colours",
      GROUP_LOOKS, ON_SCREEN, IN_CONFIG | TAKES_FILE, SETS(set_text, theme) },
    { "ascii", NULL, "Draw with ASCII only",
      GROUP_LOOKS, SHOWING, IN_CONFIG, SETS(set_flag, ascii) },
    { "no-mouse", NULL, "Leave the mouse to the terminal",
      GROUP_LOOKS, ON_SCREEN, IN_CONFIG, SETS(set_flag, no_mouse) },

    { "no-config", NULL, "Ignore the configuration file",
      GROUP_OTHER, ANY, 0, SETS(set_flag, no_config) },
    { "completions", "SHELL", "Print a completion script",
      GROUP_OTHER, EXPLORE, 0, SETS(set_choice, completions), .list_values = list_shells },
    { "help", NULL, "Show this help",
      GROUP_OTHER, ANY, 0, SETS(set_flag, wants_help), .letter = 'h' },
    { "version", NULL, "Show the version",
      GROUP_OTHER, ANY, 0, SETS(set_flag, wants_version), .letter = 'V' },
    { 0 },
};
/* clang-format on */

word_list option_values(const struct option_spec *spec)
{
    word_list values = { 0 };
    if (spec->list_values)
        spec->list_values(&values);
    return values;
}
