#include "calls/short_name.h"

#include <ctype.h>

#include "base/text.h"
#include "tables/short_names.h"

enum { LONGEST_NAME = 2000 };

static bool fits(struct span text, int width)
{
    return text_fit_start(text, width).length == text.length;
}

static struct span without_decoration(struct span name)
{
    static const char *const suffixes[] = { ".lto_priv", ".cold", ".isra", ".constprop",
                                            ".part.",    ".llvm", "@@",    "@plt" };
    span_take_prefix(&name, "void ");
    for (size_t i = 0; i < COUNT(suffixes); i++) {
        size_t at = span_find(name, suffixes[i]);
        name = at > 0 ? span_head(name, at) : name;
    }
    return name;
}

/* A bracket straight after a word opens arguments. Others belong to the name: <module>, (*T). */
static void add_without_arguments(struct buffer *out, struct span name)
{
    size_t depth = 0;
    for (size_t at = 0; at < name.length; at++) {
        char byte = name.start[at];
        bool follows_word = out->length && isalnum((unsigned char)out->bytes[out->length - 1]);
        if (strchr("<([", byte) && (depth || follows_word))
            depth++;
        else if (depth)
            depth -= strchr(">)]", byte) != NULL;
        else
            buffer_add_byte(out, byte);
    }
}

/* A number, or Go's "func1", means nothing without what comes before it. */
static bool stands_alone(struct span name)
{
    span_take_prefix(&name, "func");
    return name.length == 0 || !isdigit((unsigned char)name.start[0]);
}

/* False when there is none to take. */
static bool take_qualifier(struct span *name)
{
    for (size_t at = 1; at + 1 < name->length; at++) {
        bool is_separator = strchr("./:", name->start[at]) && !strchr("./: ", name->start[at + 1]);
        if (is_separator && stands_alone(span_from(*name, at + 1))) {
            *name = span_from(*name, at + 1);
            span_take_prefix(name, "<locals>.");
            return true;
        }
    }
    return false;
}

void add_short_name(struct buffer *out, const char *name, int width)
{
    struct buffer whole = { 0 }, plain = { 0 };
    buffer_add(&whole, span_head(span_of(name), LONGEST_NAME));
    shorten_builtin(&whole);
    struct span text = without_decoration(buffer_span(&whole));
    if (!fits(text, width)) {
        add_without_arguments(&plain, text);
        text = buffer_span(&plain);
    }
    while (!fits(text, width) && !span_contains(text, ".py") && take_qualifier(&text))
        continue;
    if (!fits(text, width) && span_take_prefix(&text, "<"))
        span_take_suffix(&text, ">");
    while (!fits(text, width) && span_take_prefix(&text, "_"))
        span_take_suffix(&text, "_");
    if (fits(text, width)) {
        buffer_add(out, text);
    } else if (width > 0) {
        buffer_add(out, text_fit_start(text, width - 1));
        buffer_add_text(out, "…");
    }
    buffer_free(&plain);
    buffer_free(&whole);
}
