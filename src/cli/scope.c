/* Turns --metric, --thread and --mine into a scope. */
#include <stdlib.h>

#include "base/regex.h"
#include "cli/choices.h"
#include "cli/workspace.h"

static metric_id first_with_roles(const struct profile *profile, const enum role *wanted,
                                  size_t count)
{
    metric_id metric = NO_ID;
    for (size_t i = 0; i < count && metric == NO_ID; i++)
        metric = profile_metric_with_role(profile, wanted[i]);
    return metric;
}

/* A producer's own name comes first; the common ones mean the same in every format. */
static metric_id find_metric(const struct profile *profile, const char *name)
{
    static const enum role memory[] = { ROLE_PEAK_MEMORY, ROLE_LIVE_MEMORY, ROLE_ALLOCATED };
    metric_id metric = profile_metric_named(profile, name);
    for (enum role role = 0; role < ROLE_OTHER && metric == NO_ID; role++)
        if (strcmp(name, roles[role].name) == 0)
            metric = profile_metric_with_role(profile, role);
    if (metric == NO_ID && strcmp(name, "cpu") == 0)
        metric = profile_metric_with_role(profile, ROLE_TIME);
    if (metric == NO_ID && strcmp(name, "memory") == 0)
        metric = first_with_roles(profile, memory, COUNT(memory));
    return metric;
}

static bool choose_metric(const struct profile *profile, const char *name, struct scope *scope,
                          struct error *err)
{
    scope->metric = find_metric(profile, name);
    if (scope->metric != NO_ID)
        return true;
    word_list names = { 0 };
    for (size_t i = 0; i < profile->metrics.count; i++)
        if (!roles[profile->metrics.items[i].role].is_detail)
            add_choice(&names, profile->metrics.items[i].name);
    fail_choice(err, "metric", name, &names);
    free(names.items);
    return false;
}

static bool fail_threads(const struct profile *profile, const char *pattern, struct error *err)
{
    word_list names = { 0 };
    for (size_t i = 0; i < profile->threads.count; i++)
        ARRAY_PUSH(names, profile->threads.items[i].name);
    char *list = list_choices(&names);
    error_set(err, 0, "no thread matches '%.80s'; choose %s", pattern, list);
    free(list);
    free(names.items);
    return false;
}

static bool choose_threads(const struct profile *profile, const char *pattern, struct scope *scope,
                           struct error *err)
{
    if (profile->threads.count == 0)
        return fail(err, 0, "it does not tell threads apart, so leave out --thread");
    struct regex *regex = regex_new(span_of(pattern), REGEX_TYPED, err);
    if (!regex)
        return false;
    bool *chosen = xcalloc(profile->threads.count, sizeof *chosen), found = false;
    for (size_t i = 0; i < profile->threads.count; i++) {
        const char *name = profile->threads.items[i].name;
        /* A name such as "Thread-1 (work)" is not a pattern for itself. */
        chosen[i] = strcmp(name, pattern) == 0 || regex_matches(regex, span_of(name));
        found |= chosen[i];
    }
    bool gave_up = regex_gave_up(regex);
    regex_free(regex);
    if (found && !gave_up) {
        scope->threads = chosen;
        return true;
    }
    free(chosen);
    return gave_up ? fail(err, 0, "the pattern of --thread is too slow; simplify it")
                   : fail_threads(profile, pattern, err);
}

bool choose_scope(const struct options *options, const struct run *run, struct scope *scope,
                  struct error *err)
{
    *scope = default_scope(run->profile);
    scope->mine = options->mine;
    if ((!options->metric || choose_metric(run->profile, options->metric, scope, err)) &&
        (!options->thread || choose_threads(run->profile, options->thread, scope, err)))
        return true;
    error_name_file(err, run->name);
    return false;
}

void scope_free(struct scope *scope)
{
    free((bool *)scope->threads);
    scope->threads = NULL;
}
