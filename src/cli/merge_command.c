/* hotline merge: adds the inputs, one at a time, and writes the sum. */
#include <signal.h>

#include "cli/commands.h"
#include "model/merge.h"
#include "readers/load.h"
#include "writers/writer.h"

static bool add_input(struct merger *merger, const struct input_file *file, uint64_t size_limit,
                      struct error *err)
{
    struct load_options loading = { .format = file->format, .size_limit = size_limit };
    struct profile *profile = load_file(file->path, &loading, err);
    if (!profile)
        return false;
    bool added = merger_add(merger, profile, err);
    if (!added)
        error_name_file(err, input_name(file->path));
    profile_free(profile);
    return added;
}

static struct profile *add_inputs(const struct options *options, struct error *err)
{
    struct merger *merger = merger_new();
    for (size_t i = 0; i < options->inputs.count; i++) {
        if (!add_input(merger, &options->inputs.items[i], options->max_size, err)) {
            merger_discard(merger);
            return NULL;
        }
    }
    return merger_finish(merger, err);
}

/* The file has no place for these, so now is the time to hear them. */
static void tell_what_was_left(const struct writer *writer, const struct profile *sum)
{
    for (size_t i = 0; i < sum->caveats.count; i++)
        tell_user("%s", sum->caveats.items[i]);
    if (!writer->holds_every_metric && sum->metrics.count > 1)
        tell_user("Of %zu metrics, only %s was written: the format (%s) holds one.",
                  sum->metrics.count, default_metric(sum)->name, writer->name);
}

enum status run_merge(const struct options *options, struct error *err)
{
    /* A limit on the size of files is then an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    const struct writer *writer = writer_for_path(options->output, err);
    struct profile *sum = writer ? add_inputs(options, err) : NULL;
    bool done = sum && write_profile(writer, sum, options->output, err);
    if (done)
        tell_what_was_left(writer, sum);
    profile_free(sum);
    return done ? STATUS_DONE : STATUS_BAD_INPUT;
}
