#include "source/tails.h"

#include "base/buffer.h"
#include "base/path.h"

static void drop_last_name(struct buffer *path)
{
    size_t length = path->length;
    while (length > 0 && path->bytes[--length] != '/')
        continue;
    if (path->length)
        buffer_truncate(path, length);
}

char *longest_tail(const char *recorded)
{
    struct buffer tail = { 0 };
    while (*recorded) {
        struct span name = { recorded, strcspn(recorded, "/\\") };
        recorded += name.length + (recorded[name.length] != '\0');
        bool is_drive_or_scheme = tail.length == 0 && *recorded && span_ends_with(name, ":");
        if (span_is(name, "..")) {
            drop_last_name(&tail);
        } else if (name.length && !span_is(name, ".") && !is_drive_or_scheme) {
            if (tail.length)
                buffer_add_byte(&tail, '/');
            buffer_add(&tail, name);
        }
    }
    return buffer_release(&tail);
}

const char *shorter_tail(const char *tail)
{
    const char *slash = strchr(tail, '/');
    return slash ? slash + 1 : NULL;
}
