#include "calls/call_text.h"

#include "base/text.h"
#include "source/outline.h"

/* "sleep" for <built-in method time.sleep>, "sort" for <method 'sort' of 'list' objects>. */
static struct span name_in_source(struct span name)
{
    struct span rest;
    if (span_take_prefix(&name, "<method '"))
        span_split(name, '\'', &name, &rest);
    else if (span_starts_with(name, "<built-in"))
        span_take_suffix(&name, ">");
    size_t start = name.length;
    while (start > 0 && is_word_byte(name.start[start - 1]))
        start--;
    return span_from(name, start);
}

static bool makes_call(struct span code, struct span name)
{
    code = code.start ? span_trim(code) : SPAN("");
    if (span_starts_with(code, "def ") || span_starts_with(code, "async def ") ||
        span_starts_with(code, "#"))
        return false;
    for (size_t at = 0; at + name.length < code.length; at++)
        if (code.start[at + name.length] == '(' && (at == 0 || !is_word_byte(code.start[at - 1])) &&
            span_equal(span_head(span_from(code, at), name.length), name))
            return true;
    return false;
}

/* The definition that starts on the line or, for such as a lambda, the one around it. */
static uint32_t definition_at(const struct outline *outline, uint32_t line)
{
    for (uint32_t id = 0; id < outline->definitions.count; id++)
        if (outline->definitions.items[id].first_line == line)
            return id;
    return outline->owners.items[line - 1];
}

uint32_t find_call_in_text(const struct run *run, function_id caller, const char *callee)
{
    const struct function *function = &run->profile->functions.items[caller];
    struct span name = name_in_source(span_of(callee));
    if (function->kind != FUNCTION_PYTHON || function->file == NO_ID || name.length == 0)
        return 0;
    const struct source *source = sources_text(run->sources, function->file);
    uint32_t line = function->first_line ? function->first_line : 1;
    if (line > source->lines.count)
        return 0;
    struct file_text text = { .lines = { .items = source->lines.items,
                                         .count = source->lines.count } };
    struct outline outline = outline_python(&text);
    uint32_t body = strcmp(function->name, "<module>") == 0 ? NO_ID : definition_at(&outline, line);
    while (line <= text.lines.count && (outline.owners.items[line - 1] != body ||
                                        !makes_call(text.lines.items[line - 1], name)))
        line++;
    outline_free(&outline);
    return line <= text.lines.count ? line : 0;
}
