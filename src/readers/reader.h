/* A reader is one exported struct, and one line in reader_list.h. */
#ifndef HOTLINE_READERS_READER_H
#define HOTLINE_READERS_READER_H

#include "input/input.h"
#include "model/builder.h"

enum match {
    MATCH_NO,
    MATCH_WEAK, /* taken only when the whole input was seen and nothing is sure */
    MATCH_SURE,
};

struct reader {
    const char *name; /* for --format and the JSON; the readers of one format share it */
    const char *summary;
    bool is_binary;       /* sees the bytes as they are, and only the first 64 KiB in its probe */
    bool follows_any_log; /* however long: the start of the log may be gone when it reads */

    /* Sees the start of the input, which may stop in mid-line, and then ever more of it until a
     * reader is sure. So it must take linear time. */
    enum match (*probe)(struct span head);
    bool (*read)(struct input *in, struct builder *out, struct error *err);
};

/* In the order of detection, and ended by NULL. */
extern const struct reader *const readers[];

#endif
