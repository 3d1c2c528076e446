#include "cli/option_values.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/regex.h"
#include "cli/choices.h"
#include "readers/reader.h"
#include "record/record.h"
#include "report/report.h"

static void *member(const struct option_spec *spec, struct options *options)
{
    return (char *)options + spec->offset;
}

bool set_flag(const struct option_spec *spec, struct options *options, const char *value,
              struct error *err)
{
    (void)value, (void)err;
    *(bool *)member(spec, options) = true;
    return true;
}

bool set_text(const struct option_spec *spec, struct options *options, const char *value,
              struct error *err)
{
    *(const char **)member(spec, options) = value;
    return *value || fail(err, 0, "its %s is empty", spec->argument);
}

bool add_text(const struct option_spec *spec, struct options *options, const char *value,
              struct error *err)
{
    word_list list; /* a copy, since each ARRAY of words is a type of its own */
    memcpy(&list, member(spec, options), sizeof list);
    ARRAY_PUSH(list, value);
    memcpy(member(spec, options), &list, sizeof list);
    return *value || fail(err, 0, "its %s is empty", spec->argument);
}

static bool check_choice(const struct option_spec *spec, const char *value, struct error *err)
{
    word_list values = option_values(spec);
    bool is_known = has_choice(&values, value) || fail_choice(err, "choice", value, &values);
    free(values.items);
    return is_known;
}

bool set_choice(const struct option_spec *spec, struct options *options, const char *value,
                struct error *err)
{
    return check_choice(spec, value, err) && set_text(spec, options, value, err);
}

bool set_pattern(const struct option_spec *spec, struct options *options, const char *value,
                 struct error *err)
{
    struct regex *regex = regex_new(span_of(value), REGEX_TYPED, err);
    if (!regex)
        return false;
    regex_free(regex);
    *(const char **)member(spec, options) = value;
    return true;
}

static bool fail_range(const struct option_spec *spec, const char *kind, int least,
                       const char *value, struct error *err)
{
    if (isinf(spec->limit))
        return fail(err, 0, "expected %s of at least %d, not '%.80s'", kind, least, value);
    return fail(err, 0, "expected %s from %d to %g, not '%.80s'", kind, least, spec->limit, value);
}

bool set_count(const struct option_spec *spec, struct options *options, const char *value,
               struct error *err)
{
    uint64_t count;
    if (!span_to_u64(span_of(value), &count) || count < 1 || (double)count > spec->limit)
        return fail_range(spec, "a whole number", 1, value, err);
    *(size_t *)member(spec, options) = count < SIZE_MAX ? (size_t)count : SIZE_MAX;
    return true;
}

bool set_number(const struct option_spec *spec, struct options *options, const char *value,
                struct error *err)
{
    struct span text = span_of(value);
    span_take_suffix(&text, strcmp(spec->argument, "PCT") == 0 ? "%" : spec->argument);
    double number;
    if (!span_to_double(text, &number) || number < 0 || number > spec->limit)
        return fail_range(spec, "a number", 0, value, err);
    *(double *)member(spec, options) = number;
    return true;
}

/* Takes "K", "MB", "GiB" and the like off the end. */
static double take_size_unit(struct span *text)
{
    static const char prefixes[] = "KMGT";
    if (!span_take_suffix(text, "iB") && !span_take_suffix(text, "B"))
        span_take_suffix(text, "b");
    const char *prefix =
        text->length ? strchr(prefixes, toupper((unsigned char)text->start[text->length - 1]))
                     : NULL;
    if (!prefix)
        return 1;
    text->length--;
    return pow(1024, (double)(prefix - prefixes + 1));
}

bool set_size(const struct option_spec *spec, struct options *options, const char *value,
              struct error *err)
{
    struct span text = span_of(value);
    double unit = take_size_unit(&text), number;
    if (!span_to_double(span_trim(text), &number) || number * unit < 1 || number * unit > 0x1p62)
        return fail(err, 0, "expected a size such as 500M or 8G, not '%.80s'", value);
    *(uint64_t *)member(spec, options) = (uint64_t)(number * unit);
    return true;
}

bool set_form(const struct option_spec *spec, struct options *options, const char *value,
              struct error *err)
{
    if (options->form != FORM_TEXT && options->form != spec->form)
        return fail(err, 0, "give only one of --json, --markdown and --csv");
    options->form = spec->form;
    return !spec->argument || set_choice(spec, options, value, err);
}

bool set_focus(const struct option_spec *spec, struct options *options, const char *value,
               struct error *err)
{
    options->focus = 0;
    while (options->focus < RESOURCE_COUNT && strcmp(resource_name(options->focus), value) != 0)
        options->focus++;
    return check_choice(spec, value, err);
}

bool add_path_map(const struct option_spec *spec, struct options *options, const char *value,
                  struct error *err)
{
    struct span recorded, local;
    if (!span_split(span_of(value), '=', &recorded, &local) || !recorded.length || !local.length)
        return fail(err, 0, "expected %s, such as /app=src, not '%.80s'", spec->argument, value);
    struct path_map map = { arena_copy(&options->text, recorded), keep_path(options, local) };
    ARRAY_PUSH(options->sources.path_maps, map);
    return true;
}

bool add_collapsed_input(const struct option_spec *spec, struct options *options, const char *value,
                         struct error *err)
{
    ARRAY_PUSH(options->inputs, (struct input_file){ value, "collapsed" });
    return *value || fail(err, 0, "its %s is empty", spec->argument);
}

bool end_base_side(const struct option_spec *spec, struct options *options, const char *value,
                   struct error *err)
{
    (void)spec, (void)value;
    if (options->inputs.count == 0 || options->inputs.items[0].is_base)
        return fail(err, 0, "give it once, between the base runs and the new ones");
    for (size_t i = 0; i < options->inputs.count; i++)
        options->inputs.items[i].is_base = true;
    return true;
}

const char *keep_path(struct options *options, struct span path)
{
    const char *home = getenv("HOME");
    if (!home || !(span_is(path, "~") || span_starts_with(path, "~/")))
        return arena_copy(&options->text, path);
    char *full = xasprintf("%s%.*s", home, (int)path.length - 1, path.start + 1);
    const char *kept = arena_copy(&options->text, span_of(full));
    free(full);
    return kept;
}

void list_csv_tables(word_list *words)
{
    for (size_t i = 0; report_table(i); i++)
        add_choice(words, report_table(i)->name);
}

void list_formats(word_list *words)
{
    add_choice(words, "auto");
    for (const struct reader *const *reader = readers; *reader; reader++)
        add_choice(words, (*reader)->name);
}

void list_focuses(word_list *words)
{
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        add_choice(words, resource_name(resource));
    add_choice(words, "all");
}

void list_common_metrics(word_list *words)
{
    for (enum role role = 0; role < ROLE_OTHER; role++)
        if (!roles[role].is_detail)
            add_choice(words, roles[role].name);
}

void list_recorders(word_list *words)
{
    for (size_t i = 0; recorder_name(i); i++)
        add_choice(words, recorder_name(i));
}
