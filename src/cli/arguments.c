#include "cli/arguments.h"

#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "cli/choices.h"

enum { GOT_OPERAND = 1, FIRST_LONG_OPTION = 256 };

/* The option table in the form that getopt_long takes. */
struct grammar {
    struct buffer letters;
    ARRAY(struct option) names;
};

static struct grammar make_grammar(void)
{
    struct grammar grammar = { 0 };
    buffer_add_text(&grammar.letters, "-:"); /* operands come in order, and getopt says nothing */
    for (const struct option_spec *spec = option_specs; spec->name; spec++) {
        struct option name = { spec->name, spec->argument ? required_argument : no_argument, NULL,
                               FIRST_LONG_OPTION + (int)(spec - option_specs) };
        ARRAY_PUSH(grammar.names, name);
        if (spec->letter)
            buffer_printf(&grammar.letters, "%c%s", spec->letter, spec->argument ? ":" : "");
    }
    ARRAY_PUSH(grammar.names, (struct option){ 0 });
    return grammar;
}

static const struct option_spec *spec_with_code(int code)
{
    for (const struct option_spec *spec = option_specs; spec->name; spec++)
        if (code == FIRST_LONG_OPTION + (spec - option_specs) || (code && code == spec->letter))
            return spec;
    return NULL;
}

/* "--top=3" gives "top". */
static struct span option_name_in(const char *word)
{
    word += strspn(word, "-");
    return (struct span){ word, strcspn(word, "=") };
}

static bool fail_unknown_option(const char *word, struct error *err)
{
    word_list names = { 0 };
    for (const struct option_spec *spec = option_specs; spec->name; spec++)
        add_choice(&names, spec->name);
    char *name = span_dup(option_name_in(word));
    const char *closest = closest_choice(name, &names);
    free(name);
    free(names.items);
    if (closest)
        return fail(err, 0, "unknown option '%.80s'; did you mean --%s?", word, closest);
    return fail(err, 0, "unknown option '%.80s'; see hotline --help", word);
}

/* getopt takes any unique start of a name, which a later option could make ambiguous. */
static bool is_spelt_out(const char *word, const struct option_spec *spec)
{
    return word[1] == '-' ? span_is(option_name_in(word), spec->name)
                          : word[2] == '\0' || !spec->letter || spec->argument;
}

static bool take_option(struct options *options, int code, const char *word, spec_list *given,
                        struct error *err)
{
    const struct option_spec *spec = spec_with_code(code == '?' || code == ':' ? optopt : code);
    if (!spec || !is_spelt_out(word, spec))
        return fail_unknown_option(word, err);
    if (code == '?')
        return fail(err, 0, "--%s takes no value", spec->name);
    if (code == ':')
        return fail(err, 0, "%s needs a value: %s %s", word, word, spec->argument);
    if (!spec->set(spec, options, optarg, err))
        return fail(err, 0, "--%s: %s", spec->name, err->message);
    ARRAY_PUSH(*given, spec);
    return true;
}

static bool fail_if_mistyped_command(const char *word, struct error *err)
{
    if (strpbrk(word, "./") || access(word, F_OK) == 0)
        return true;
    word_list names = { 0 };
    for (enum command command = COMMAND_EXPLORE + 1; command < COMMAND_COUNT; command++)
        add_choice(&names, command_specs[command].name);
    const char *closest = closest_choice(word, &names);
    free(names.items);
    return !closest ||
           fail(err, 0, "there is no command or file '%s'; did you mean '%s'?", word, closest);
}

/* The first operand may be a command. */
static bool take_operand(struct options *options, const char *word, struct error *err)
{
    if (options->command == COMMAND_EXPLORE && options->inputs.count == 0) {
        for (enum command command = COMMAND_EXPLORE + 1; command < COMMAND_COUNT; command++)
            if (strcmp(word, command_specs[command].name) == 0)
                options->command = command;
        if (options->command != COMMAND_EXPLORE)
            return true;
        if (strcmp(word, "help") == 0 && access(word, F_OK) != 0)
            return options->wants_help = true;
        if (!fail_if_mistyped_command(word, err))
            return false;
    }
    ARRAY_PUSH(options->inputs, (struct input_file){ word });
    return true;
}

/* Stops at "--", and at the program to record, whose options are its own. */
static bool read_words(struct options *options, int argc, char **argv, spec_list *given,
                       struct error *err)
{
    struct grammar grammar = make_grammar();
    bool is_valid = true;
    for (int at = 1; is_valid && at < argc; at = optind) {
        if (options->command == COMMAND_RECORD && argv[at][0] != '-')
            break;
        int code =
            getopt_long(argc, argv, buffer_text(&grammar.letters), grammar.names.items, NULL);
        if (code == -1)
            break;
        is_valid = code == GOT_OPERAND ? take_operand(options, optarg, err)
                                       : take_option(options, code, argv[at], given, err);
    }
    buffer_free(&grammar.letters);
    free(grammar.names.items);
    return is_valid;
}

bool read_arguments(struct options *options, int argc, char **argv, spec_list *given,
                    struct error *err)
{
    if (argc < 2)
        return true;
    optind = 0; /* starts getopt afresh */
    if (!read_words(options, argc, argv, given, err))
        return false;
    if (options->command == COMMAND_RECORD)
        options->program = argv + optind;
    else
        for (int i = optind; i < argc; i++)
            ARRAY_PUSH(options->inputs, (struct input_file){ argv[i] });
    return true;
}
