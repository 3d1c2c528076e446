#include "writers/writer.h"

#include "base/atomic_file.h"
#include "base/buffer.h"

static const struct writer writers[] = {
    { "collapsed stacks", { ".folded", ".collapsed", ".txt" }, .write = write_collapsed },
    { "pstats", { ".prof", ".pstats" }, .write = write_pstats },
    { "pprof", { ".pb.gz", ".pprof" }, .holds_every_metric = true, .write = write_pprof },
};

static bool has_extension(struct span path, const char *extension)
{
    size_t length = strlen(extension);
    return path.length >= length &&
           span_is_ignoring_case(span_from(path, path.length - length), extension);
}

static void list_extensions(struct buffer *out)
{
    for (const struct writer *writer = writers; writer < writers + COUNT(writers); writer++) {
        for (size_t i = 0; writer->extensions[i]; i++)
            buffer_printf(out, "%s%s", i ? ", " : out->length ? "; " : "", writer->extensions[i]);
        buffer_printf(out, " for %s", writer->name);
    }
}

const struct writer *writer_for_path(const char *path, struct error *err)
{
    for (const struct writer *writer = writers; writer < writers + COUNT(writers); writer++)
        for (size_t i = 0; writer->extensions[i]; i++)
            if (has_extension(span_of(path), writer->extensions[i]))
                return writer;
    struct buffer choices = { 0 };
    list_extensions(&choices);
    error_set(err, 0, "its extension must say what to write: %s", buffer_text(&choices));
    error_name_file(err, path);
    buffer_free(&choices);
    return NULL;
}

static bool write_atomically(const struct writer *writer, const struct profile *profile,
                             const char *path, struct error *err)
{
    struct atomic_file file;
    if (!atomic_file_open(&file, path, err))
        return false;
    if (writer->write(profile, file.stream, err))
        return atomic_file_commit(&file, err);
    atomic_file_discard(&file);
    return false;
}

bool write_profile(const struct writer *writer, const struct profile *profile, const char *path,
                   struct error *err)
{
    bool done = write_atomically(writer, profile, path, err);
    if (!done)
        error_name_file(err, path);
    return done;
}
