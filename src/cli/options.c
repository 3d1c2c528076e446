#include "cli/options.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/arguments.h"
#include "cli/choices.h"

enum { DEFAULT_TOP = 10 };

struct options default_options(void)
{
    return (struct options){
        .top = DEFAULT_TOP,
        .focus = RESOURCE_COUNT,
        .thresholds = default_thresholds(),
        .python_cpu_limit = NAN,
        .slower_limit = NAN,
        .memory_growth_limit = NAN,
        .repeat = 1,
    };
}

static bool fail_misplaced(enum command command, const struct option_spec *spec, struct error *err)
{
    word_list takers = { 0 };
    for (enum command other = COMMAND_EXPLORE + 1; other < COMMAND_COUNT; other++)
        if (command_takes(other, spec))
            add_choice(&takers, command_specs[other].name);
    char *names = list_choices(&takers);
    if (command == COMMAND_EXPLORE)
        error_set(err, 0, "--%s needs a command: hotline %s", spec->name, names);
    else
        error_set(err, 0, "--%s is not an option of %s; see hotline %s --help", spec->name,
                  command_specs[command].name, command_specs[command].name);
    free(names);
    free(takers.items);
    return false;
}

static bool check_options(struct options *options, const spec_list *given, struct error *err)
{
    options->wants_report = options->command == COMMAND_REPORT;
    for (size_t i = 0; i < given->count; i++) {
        if (!command_takes(options->command, given->items[i]))
            return fail_misplaced(options->command, given->items[i], err);
        options->wants_report |= (given->items[i]->traits & IMPLIES_REPORT) != 0;
    }
    return true;
}

static bool check_folders(const struct source_options *sources, const char *option,
                          struct error *err)
{
    struct stat status;
    for (size_t i = 0; i < sources->folders.count; i++)
        if (stat(sources->folders.items[i], &status) != 0 || !S_ISDIR(status.st_mode))
            return fail(err, 0, "%s: there is no folder '%s'", option, sources->folders.items[i]);
    return true;
}

static bool settle_sides(struct options *options, struct error *err)
{
    struct input_file *inputs = options->inputs.items;
    if (options->inputs.count == 2)
        inputs[0].is_base = true;
    if (options->inputs.count < 2 || !inputs[0].is_base || ARRAY_LAST(options->inputs).is_base)
        return fail(err, 0, "diff needs two profiles, BASE NEW; or for repeated runs, %s",
                    "BASE... --vs NEW...");
    return true;
}

static bool settle_inputs(struct options *options, struct error *err)
{
    if (options->command == COMMAND_RECORD)
        return (options->program[0] && options->inputs.count == 0) ||
               fail(err, 0, "record needs a command to run: hotline record -- python app.py");
    if (options->demo)
        return (options->inputs.count == 0 && !options->merge && !options->watch) ||
               fail(err, 0, "--demo has its own profiles, and takes no files, --merge or --watch");
    if (options->inputs.count == 0)
        return fail(err, 0,
                    "name a profile, or - for standard input; "
                    "try hotline --demo, or see hotline --help");
    if (options->command == COMMAND_MERGE && !options->output)
        return fail(err, 0, "merge needs a file to write: hotline merge -o OUT PROFILE...");

    if (span_is(span_of(options->format), "auto"))
        options->format = NULL;
    size_t piped = 0;
    for (size_t i = 0; i < options->inputs.count; i++) {
        struct input_file *input = &options->inputs.items[i];
        input->format = input->format ? input->format : options->format;
        piped += strcmp(input->path, "-") == 0;
    }
    if (piped > 1)
        return fail(err, 0, "standard input ('-') can be read only once");
    return options->command != COMMAND_DIFF || settle_sides(options, err);
}

/* --source-dir is for the new side, and serves the base only to find the repository. */
static void share_with_base(const struct source_options *new, struct source_options *base)
{
    if (base->git_revision && base->folders.count == 0)
        for (size_t i = 0; i < new->folders.count; i++)
            ARRAY_PUSH(base->folders, new->folders.items[i]);
    if (base->git_revision || base->folders.count == 0)
        for (size_t i = 0; i < new->path_maps.count; i++)
            ARRAY_PUSH(base->path_maps, new->path_maps.items[i]);
    for (size_t i = 0; i < new->my_folders.count; i++)
        ARRAY_PUSH(base->my_folders, new->my_folders.items[i]);
}

static bool settle(struct options *options, const spec_list *given, struct error *err)
{
    if (options->wants_help || options->wants_version || options->completions)
        return true;
    if (!check_options(options, given, err) || !settle_inputs(options, err) ||
        !check_folders(&options->sources, "--source-dir", err) ||
        !check_folders(&options->base_sources, "--base-source", err))
        return false;
    if (!options->no_config && !read_config(options, given, err))
        return false;
    share_with_base(&options->sources, &options->base_sources);
    return true;
}

bool options_parse(struct options *options, int argc, char **argv, struct error *err)
{
    *options = default_options();
    spec_list given = { 0 };
    bool is_valid =
        read_arguments(options, argc, argv, &given, err) && settle(options, &given, err);
    free(given.items);
    return is_valid;
}

static void free_source_options(struct source_options *sources)
{
    free(sources->folders.items);
    free(sources->path_maps.items);
    free(sources->my_folders.items);
}

void options_free(struct options *options)
{
    free(options->inputs.items);
    free(options->rule_files.items);
    free(options->keys.items);
    free_source_options(&options->sources);
    free_source_options(&options->base_sources);
    arena_free(&options->text);
}
