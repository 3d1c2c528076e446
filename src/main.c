/* Reads the command line, runs the command, and turns the outcome into an exit status. */
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/help.h"
#include "cli/record_command.h"
#include "ui/explorer.h"

static bool uses_screen(const struct options *options)
{
    return !options->wants_report && isatty(STDOUT_FILENO);
}

/* What is said on the way out waits until the screen has been restored. */
static enum status explore_quietly(const struct options *options, struct error *err)
{
    static char held_messages[BUFSIZ];
    setvbuf(stderr, held_messages, _IOFBF, sizeof held_messages);
    return explore(options, err);
}

static enum status show_profiles(const struct options *options, struct error *err)
{
    if (uses_screen(options))
        return explore_quietly(options, err);
    if (options->watch) {
        error_set(err, 0, "--watch needs the explorer, so a terminal and no report");
        return STATUS_BAD_INPUT;
    }
    return options->command == COMMAND_DIFF ? run_diff(options, err) : run_report(options, err);
}

static enum status run_command(const struct options *options, struct error *err)
{
    if (options->wants_help)
        print_help(stdout, options->command);
    else if (options->wants_version)
        puts("hotline " PACKAGE_VERSION);
    else if (options->completions)
        print_completions(stdout, options->completions);
    else if (options->command == COMMAND_MERGE)
        return run_merge(options, err);
    else if (options->command == COMMAND_RECORD)
        return uses_screen(options) ? record_then_show(options, explore_quietly, err)
                                    : run_record(options, err);
    else
        return show_profiles(options, err);
    return STATUS_DONE;
}

static volatile sig_atomic_t pipe_was_closed;

static void note_failed_write(int signal)
{
    if (signal == SIGPIPE)
        pipe_was_closed = 1;
}

/* A write then fails instead of killing us. Unlike SIG_IGN, a handler is not passed on to the
 * programs that we run. */
static void survive_failed_writes(void)
{
    struct sigaction action = { .sa_handler = note_failed_write };
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);
}

/* A reader that has seen enough, as `head` does, needs no message. */
static bool finish_output(void)
{
    const char *cause = fflush(stdout) != 0 ? strerror(errno) : "it is full, or was closed";
    if (ferror(stdout) && !pipe_was_closed)
        tell_user("cannot write to standard output: %s", cause);
    return !ferror(stdout);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, ""); /* and no more: numbers keep their decimal point */
    survive_failed_writes();

    struct options options;
    struct error err = { 0 };
    enum status status = STATUS_BAD_INPUT;
    if (options_parse(&options, argc, argv, &err))
        status = run_command(&options, &err);
    if (status == STATUS_BAD_INPUT)
        tell_user("%s", err.message);
    else if (!finish_output())
        status = STATUS_BAD_INPUT;
    options_free(&options);
    return (int)status;
}
