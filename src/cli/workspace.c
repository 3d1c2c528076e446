#include "cli/workspace.h"

#include <stdlib.h>

#include "base/embedded.h"
#include "model/merge.h"
#include "readers/load.h"

/* Roughly, of the time until a large profile is on the screen. */
#define SHARE_WHEN_READ 0.8
#define SHARE_WHEN_CLASSIFIED 0.9

static const struct {
    const char *name, *embedded_path;
} demo_profiles[] = {
    { "before.json", "sample-profiles/shop/before/scalene.json.gz" },
    { "after.json", "sample-profiles/shop/after/scalene.json.gz" },
};

static bool is_piped(const struct input_file *file)
{
    return strcmp(file->path, "-") == 0;
}

static const char *name_of(const struct input_file *file)
{
    return is_piped(file) ? "standard input" : file->path;
}

/* The explorer starts with the first of several profiles as its base. */
static const struct source_options *sources_of(const struct workspace *workspace, size_t run)
{
    const struct options *options = workspace->options;
    const struct source_options *base = &options->base_sources;
    bool was_named = base->git_revision || base->folders.count;
    return run < workspace->base_count || (run == 0 && was_named) ? base : &options->sources;
}

static struct profile *read_file(const struct workspace *workspace, const struct input_file *file,
                                 struct progress progress, struct error *err)
{
    struct load_options how = { file->format, workspace->options->max_size, progress,
                                workspace->options->command == COMMAND_DIFF };
    return load_file(file->path, &how, err);
}

static struct profile *read_and_merge(const struct workspace *workspace,
                                      const struct run_origin *origins, size_t count,
                                      struct progress progress, struct error *err)
{
    struct merger *merger = merger_new();
    for (size_t i = 0; i < count; i++) {
        struct profile *profile =
            read_file(workspace, &origins[i].file, progress_turn(progress, i, count), err);
        bool added = profile && merger_add(merger, profile, err);
        if (profile && !added)
            error_name_file(err, name_of(&origins[i].file));
        profile_free(profile);
        if (!added) {
            merger_discard(merger);
            return NULL;
        }
    }
    return merger_finish(merger, err);
}

/* The origins of one run are next to each other. */
static const struct run_origin *origins_of(const struct workspace *workspace, size_t run,
                                           size_t *count)
{
    const struct run_origin *first = NULL;
    *count = 0;
    for (size_t i = 0; i < workspace->origins.count; i++)
        if (workspace->origins.items[i].run == run && (*count)++ == 0)
            first = &workspace->origins.items[i];
    return first;
}

static struct run *read_run(const struct workspace *workspace, size_t index,
                            struct progress progress, struct error *err)
{
    size_t count;
    const struct run_origin *origins = origins_of(workspace, index, &count);
    const struct input_file *first = &origins->file;
    struct progress reading = progress_part(progress, 0, SHARE_WHEN_READ);
    struct profile *profile = count > 1 ? read_and_merge(workspace, origins, count, reading, err)
                                        : read_file(workspace, first, reading, err);
    if (!profile)
        return NULL;
    char *name =
        count > 1 ? xasprintf("%s + %zu more", name_of(first), count - 1) : xstrdup(name_of(first));
    struct run *run = run_new(name, is_piped(first) ? NULL : first->path, profile, workspace->rules,
                              sources_of(workspace, index));
    free(name);
    if (progress_report(progress, SHARE_WHEN_CLASSIFIED, 0, err))
        return run;
    error_name_file(err, run->name);
    run_free(run);
    return NULL;
}

static bool add_run(struct workspace *workspace, struct progress progress, struct error *err)
{
    struct run *run = read_run(workspace, workspace->runs.count, progress, err);
    if (run)
        ARRAY_PUSH(workspace->runs, run);
    return run != NULL;
}

static bool load_inputs(struct workspace *workspace, struct progress progress, struct error *err)
{
    const struct options *options = workspace->options;
    size_t run_count = 0;
    for (size_t i = 0; i < options->inputs.count; i++) {
        const struct input_file *file = &options->inputs.items[i];
        if (!options->merge || i == 0 || file->is_base != file[-1].is_base)
            run_count++;
        if (file->is_base)
            workspace->base_count = run_count;
        ARRAY_PUSH(workspace->origins, (struct run_origin){ *file, run_count - 1 });
    }
    while (workspace->runs.count < run_count)
        if (!add_run(workspace, progress_turn(progress, workspace->runs.count, run_count), err))
            return false;
    return true;
}

static bool load_demo(struct workspace *workspace, struct error *err)
{
    workspace->base_count = workspace->options->command == COMMAND_DIFF ? 1 : 0;
    for (size_t i = 0; i < COUNT(demo_profiles); i++) {
        const char *name = demo_profiles[i].name;
        struct span bytes = embedded_next(demo_profiles[i].embedded_path, NULL)->content;
        struct profile *profile = load_memory(name, bytes, &(struct load_options){ 0 }, err);
        if (!profile)
            return false;
        struct run *run = run_new(name, NULL, profile, workspace->rules, sources_of(workspace, i));
        ARRAY_PUSH(workspace->runs, run);
    }
    return true;
}

/* Backwards, so that the first file named has the first say. */
static bool load_rules(struct rules *rules, const word_list *files, struct error *err)
{
    for (size_t i = files->count; i-- > 0;)
        if (!rules_add_file(rules, files->items[i], err))
            return false;
    return true;
}

struct workspace *workspace_load(const struct options *options, struct progress progress,
                                 struct error *err)
{
    struct workspace *workspace = xcalloc(1, sizeof *workspace);
    workspace->options = options;
    workspace->rules = rules_new();
    const struct source_options *base = &options->base_sources;
    if ((!base->git_revision || git_revision_exists(base, err)) &&
        load_rules(workspace->rules, &options->rule_files, err) &&
        (options->demo ? load_demo(workspace, err) : load_inputs(workspace, progress, err)))
        return workspace;
    workspace_free(workspace);
    return NULL;
}

void workspace_free(struct workspace *workspace)
{
    if (!workspace)
        return;
    for (size_t i = 0; i < workspace->runs.count; i++)
        run_free(workspace->runs.items[i]);
    free(workspace->runs.items);
    free(workspace->origins.items);
    rules_free(workspace->rules);
    arena_free(&workspace->paths);
    free(workspace);
}

bool workspace_add(struct workspace *workspace, const char *path, struct progress progress,
                   struct error *err)
{
    struct input_file file = { arena_copy(&workspace->paths, span_of(path)) };
    ARRAY_PUSH(workspace->origins, (struct run_origin){ file, workspace->runs.count });
    if (add_run(workspace, progress, err))
        return true;
    workspace->origins.count--;
    return false;
}

bool workspace_can_reload(const struct workspace *workspace, size_t run)
{
    size_t count;
    const struct run_origin *origins = origins_of(workspace, run, &count);
    for (size_t i = 0; i < count; i++)
        if (is_piped(&origins[i].file))
            return false;
    return count > 0;
}

struct run *workspace_reload(struct workspace *workspace, size_t run, struct progress progress,
                             struct error *err)
{
    struct run *old = workspace->runs.items[run];
    if (!workspace_can_reload(workspace, run)) {
        error_set(err, 0, "%s is not a file, and cannot be read again", old->name);
        return NULL;
    }
    struct run *fresh = read_run(workspace, run, progress, err);
    if (!fresh)
        return NULL;
    workspace->runs.items[run] = fresh;
    return old;
}
