#include "readers/unreadable.h"

#include "base/memory.h"
#include "input/json_scan.h"
#include "input/limits.h"

#define BYTES(literal)                                                                             \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }

#define RECORD_STACKS "py-spy record -f raw -o out.folded -- python app.py"
#define RECORD_SAMPLING "python -m profiling.sampling run --collapsed -o out.folded app.py"
#define CONVERT_MEMRAY "memray transform csv -o out.csv"

#define MEMRAY_CAPTURE "this is memray's capture; convert it: " CONVERT_MEMRAY " FILE"
#define SAMPLING_BINARY                                                                            \
    "this is the binary output of Python's sampling profiler; convert it: "                        \
    "python -m profiling.sampling replay --collapsed -o out.folded FILE"
#define SVG_PICTURE                                                                                \
    "this is an SVG picture, and a flame graph keeps too little to read; open the stacks that it " \
    "was drawn from, or record them: " RECORD_STACKS

enum { MARK_REACH = 2048, TAR_MARK_OFFSET = 257, SOURCE_LINES_SEEN = 200 };

struct unreadable {
    struct span start; /* of the file, or from `offset` */
    const char *message;
    const char *mark; /* somewhere near it, or NULL */
    size_t offset;
};

static const struct unreadable binary_kinds[] = {
    { BYTES("PERFILE2"), "this is perf's binary data; convert it: perf script -i FILE > perf.txt" },
    { BYTES("memray\0"), MEMRAY_CAPTURE },
    { BYTES("\x04\x22\x4d\x18"), MEMRAY_CAPTURE, "memray" },
    { BYTES("HCAT\1\0"), SAMPLING_BINARY },
    { BYTES("TACH\0\0"), SAMPLING_BINARY },
    { BYTES("FLR\0"), "this is a Java flight recording; convert it with async-profiler's tool: "
                      "jfrconv -o collapsed FILE out.folded" },
    { BYTES("PK\3\4"), "this is a zip archive; unpack it: unzip FILE" },
    { BYTES("ustar"), "this is a tar archive; unpack it: tar -xf FILE", NULL, TAR_MARK_OFFSET },
    { BYTES("\x28\xb5\x2f\xfd"),
      "this is compressed with zstd; unpack it: zstd -dc FILE | hotline -" },
    { BYTES("\3757zXZ\0"), "this is compressed with xz; unpack it: xz -dc FILE | hotline -" },
    { BYTES("BZh"), "this is compressed with bzip2; unpack it: bzip2 -dc FILE | hotline -",
      "1AY&SY" },
    { BYTES("\x04\x22\x4d\x18"),
      "this is compressed with LZ4; unpack it: lz4 -dc FILE | hotline -" },
    { BYTES("\x1f\x8b"), "this was gzipped over and over; unpack it: gzip -dc < FILE | hotline -" },
    { BYTES("\177ELF"), "this is a program, not a profile of one; record it: "
                        "perf record -g FILE && perf script > perf.txt" },
};

/* No reader may see these, because their scripts and records can pass for other formats. */
static const struct unreadable text_kinds[] = {
    { BYTES("<?xml"), SVG_PICTURE, "<svg" },
    { BYTES("<!DOCTYPE svg"), SVG_PICTURE },
    { BYTES("<svg"), SVG_PICTURE },
    { BYTES("<"),
      "this is a web page by Python's sampling profiler; record the stacks: " RECORD_SAMPLING,
      "<title>Tachyon" },
    { BYTES("<"), "this is a web page by memray; convert its capture: " CONVERT_MEMRAY " CAPTURE",
      "<title>memray" },
    { BYTES("{"),
      "this is the JSON Lines summary of Python's sampling profiler, which has no stacks; record "
      "them: " RECORD_SAMPLING,
      "\"sample_interval_usec\"" },
};

static bool explain(const struct unreadable *kinds, size_t count, struct span head,
                    struct error *err)
{
    for (const struct unreadable *kind = kinds; kind < kinds + count; kind++) {
        if (span_equal(span_head(span_from(head, kind->offset), kind->start.length), kind->start) &&
            (!kind->mark || span_contains(span_head(head, MARK_REACH), kind->mark))) {
            error_set(err, 0, "%s", kind->message);
            return true;
        }
    }
    return false;
}

/* "MOJ" and a small version number. */
static bool is_mojo(struct span head)
{
    return span_take_prefix(&head, "MOJ") && head.length && (unsigned char)head.start[0] < '\t';
}

bool explain_unreadable_bytes(struct span head, struct error *err)
{
    if (!is_mojo(head))
        return explain(binary_kinds, COUNT(binary_kinds), head, err);
    error_set(err, 0,
              "this is Austin's binary MOJO output; convert it with austin-python: "
              "mojo2austin FILE out.austin");
    return true;
}

bool explain_unreadable_text(struct span head, struct error *err)
{
    return explain(text_kinds, COUNT(text_kinds), span_trim(head), err);
}

/* NULL unless the text is JSON. A log's first line can start with a bracket too. */
static const char *json_fault(struct span text)
{
    struct span inside = span_trim(span_from(text, 1));
    if (!(span_starts_with(text, "{") || span_starts_with(text, "[")) ||
        (inside.length && !strchr("\"{}[]0123456789", inside.start[0])))
        return NULL;
    size_t used;
    enum scanning result =
        json_scan(text, (struct scan_options){ .last = true, .depth_limit = NESTING_LIMIT }, &used);
    if (result == SCAN_NEEDS_MORE)
        return "the JSON is cut short; was the profiler still writing it?";
    if (result == SCAN_TOO_DEEP)
        return "the JSON nests deeper than the limit of 1,000";
    if (result == SCAN_DONE && used == text.length)
        return "this is JSON, but not a profile in any known format; hotline --help lists them";
    return NULL;
}

static bool is_web_page(struct span text)
{
    return span_is_ignoring_case(span_head(text, strlen("<!doctype html")), "<!doctype html") ||
           span_is_ignoring_case(span_head(text, strlen("<html")), "<html");
}

static bool is_python_source(struct span text)
{
    struct span line;
    for (int seen = 0; seen < SOURCE_LINES_SEEN && span_next_line(&text, &line); seen++) {
        bool opens_block = span_starts_with(line, "def ") || span_starts_with(line, "class ") ||
                           span_starts_with(line, "if __name__");
        if ((opens_block && span_ends_with(line, ":")) || span_starts_with(line, "import ") ||
            (span_starts_with(line, "from ") && span_contains(line, " import ")) ||
            (span_starts_with(line, "#!") && span_contains(line, "python")) ||
            span_starts_with(line, "print("))
            return true;
    }
    return false;
}

static bool has_overlong_row(struct span text)
{
    while (text.length > ROW_LIMIT) {
        size_t end = span_find_last_byte(span_head(text, ROW_LIMIT + 1), '\n');
        if (end == NOT_FOUND)
            return true;
        text = span_from(text, end + 1);
    }
    return false;
}

static const char *unknown_format_cause(struct span text)
{
    if (text.length == 0)
        return "the file holds only blank lines";
    const char *fault = json_fault(text);
    if (fault)
        return fault;
    if (is_web_page(text))
        return "this is a web page, and a flame graph in one keeps too little to read; open the "
               "profile that it was drawn from, or record the stacks: " RECORD_STACKS;
    if (has_overlong_row(text))
        return ROW_LIMIT_MESSAGE;
    if (is_python_source(text))
        return "this is Python source, not a profile; record one: hotline record -- python FILE";
    return "not a profile in any known format; hotline --help lists them";
}

void explain_unknown_format(struct span text, struct error *err)
{
    error_set(err, 0, "%s", unknown_format_cause(span_trim(text)));
}
