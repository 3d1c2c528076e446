#include "readers/load.h"

#include "readers/reader.h"
#include "readers/unreadable.h"

#define READER(name) extern const struct reader name##_reader;
#include "readers/reader_list.h"
#undef READER

const struct reader *const readers[] = {
#define READER(name) &name##_reader,
#include "readers/reader_list.h"
#undef READER
    NULL,
};

enum {
    FIRST_LOOK = 64 * 1024,
    LONGEST_LOOK = 64 * 1024 * 1024,
    LOG_OVERLAP = 1024 * 1024, /* keeps a report's heading whole when the look slides on */
};

struct search {
    const char *format;
    bool binary;
    bool past_start;
};

static bool is_candidate(const struct reader *reader, struct search search)
{
    return reader->is_binary == search.binary && (!search.past_start || reader->follows_any_log) &&
           (!search.format || strcmp(reader->name, search.format) == 0);
}

static const struct reader *best_reader(struct span head, struct search search, enum match least)
{
    const struct reader *weak = NULL;
    for (const struct reader *const *reader = readers; *reader; reader++) {
        enum match match = is_candidate(*reader, search) ? (*reader)->probe(head) : MATCH_NO;
        if (match == MATCH_SURE)
            return *reader;
        if (match >= least && !weak)
            weak = *reader;
    }
    return weak;
}

/* The format's reader of that kind, and whether it has others. */
static const struct reader *forced_reader(const char *format, bool binary, bool *is_only)
{
    const struct reader *found = NULL;
    size_t count = 0;
    for (const struct reader *const *reader = readers; format && *reader; reader++) {
        if (strcmp((*reader)->name, format) != 0)
            continue;
        count++;
        if (!found && (*reader)->is_binary == binary)
            found = *reader;
    }
    *is_only = found && count == 1;
    return found;
}

bool is_format_name(const char *name)
{
    bool is_only;
    return forced_reader(name, true, &is_only) || forced_reader(name, false, &is_only);
}

static const struct reader *find_text_reader(struct input *in, const char *format)
{
    struct search search = { .format = format };
    for (size_t wanted = FIRST_LOOK;;) {
        struct span head = input_peek(in, wanted);
        bool whole = input_exhausted(in);
        const struct reader *reader = best_reader(head, search, whole ? MATCH_WEAK : MATCH_SURE);
        if (reader || whole)
            return reader;
        if (wanted < LONGEST_LOOK) {
            wanted *= 4;
            continue;
        }
        search.past_start = true;
        input_skip_lines(in, head.length - LOG_OVERLAP);
    }
}

static const struct reader *choose_reader(struct input *in, const char *format, struct error *err)
{
    struct span head = span_head(input_peek(in, FIRST_LOOK), FIRST_LOOK);
    if (head.length == 0) {
        error_set(err, 0, "the file is empty");
        return NULL;
    }
    bool is_only;
    const struct reader *reader = forced_reader(format, true, &is_only);
    if (!is_only)
        reader = best_reader(head, (struct search){ format, .binary = true }, MATCH_SURE);
    if (reader)
        return reader;
    if (explain_unreadable_bytes(head, err))
        return NULL;

    input_decode_as_text(in);
    if (!format && explain_unreadable_text(span_head(input_peek(in, FIRST_LOOK), FIRST_LOOK), err))
        return NULL;
    const struct reader *forced = forced_reader(format, false, &is_only);
    reader = is_only ? NULL : find_text_reader(in, format);
    if (!reader && !forced)
        explain_unknown_format(input_peek(in, 1), err);
    return reader ? reader : forced;
}

static struct profile *read_input(struct input *in, const struct load_options *options,
                                  struct error *err)
{
    const struct reader *reader = choose_reader(in, options->format, err);
    struct builder *builder = builder_new();
    if (options->gathers_addresses)
        builder_gather_addresses(builder);
    bool done = false;
    if (reader) {
        builder_recording(builder)->format = reader->name;
        done = reader->read(in, builder, err);
    }
    if (done)
        input_drain(in);
    if (input_failure(in))
        *err = *input_failure(in);
    else if (done)
        return builder_finish(builder, err);
    builder_discard(builder);
    return NULL;
}

static struct profile *load_stream(const char *name, struct stream *stream,
                                   const struct load_options *options, struct error *err)
{
    struct profile *profile = NULL;
    if (stream) {
        struct input *in =
            input_new(stream, options->size_limit ? options->size_limit : DEFAULT_SIZE_LIMIT);
        profile = read_input(in, options, err);
        input_free(in);
    }
    if (!profile)
        error_name_file(err, name);
    return profile;
}

const char *input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

struct profile *load_file(const char *path, const struct load_options *options, struct error *err)
{
    return load_stream(input_name(path), stream_open(path, options->progress, err), options, err);
}

struct profile *load_memory(const char *name, struct span bytes, const struct load_options *options,
                            struct error *err)
{
    return load_stream(name, stream_from_memory(bytes), options, err);
}
