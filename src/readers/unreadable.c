#include "readers/unreadable.h"

struct unreadable {
    const char *start; /* of the file */
    const char *mark;  /* somewhere near it, or NULL */
    const char *message;
};

static const struct unreadable binary_kinds[] = {
    { "PERFILE2", NULL, "this is perf's binary data; convert it: perf script -i FILE > perf.txt" },
    { "PK\3\4", NULL, "this is a zip archive; unpack it: unzip FILE" },
    { "\x28\xb5\x2f\xfd", NULL,
      "this is compressed with zstd; unpack it: zstd -dc FILE | hotline -" },
};

static const struct unreadable text_kinds[] = {
    { "<?xml", "<svg",
      "this is an SVG flame graph, which is only a picture; record the stacks: py-spy record -f "
      "raw -o out.folded -- python app.py" },
};

static bool explain(const struct unreadable *kinds, size_t count, struct span head,
                    struct error *err)
{
    for (const struct unreadable *kind = kinds; kind < kinds + count; kind++) {
        if (span_starts_with(head, kind->start) &&
            (!kind->mark || span_contains(head, kind->mark))) {
            error_set(err, 0, "%s", kind->message);
            return true;
        }
    }
    return false;
}

bool explain_unreadable_bytes(struct span head, struct error *err)
{
    return explain(binary_kinds, COUNT(binary_kinds), head, err);
}

bool explain_unreadable_text(struct span head, struct error *err)
{
    return explain(text_kinds, COUNT(text_kinds), span_trim(head), err);
}

void explain_unknown_format(struct span text, struct error *err)
{
    if (span_trim(text).length == 0)
        error_set(err, 0, "the file holds only blank lines");
    else
        error_set(err, 0, "not a profile in any known format; hotline --help lists them");
}
