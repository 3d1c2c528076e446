#include "source/outline.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_NESTING = 100 }; /* Python's own limit on indentation */

/* What carries a statement over to the next line. */
struct continuation {
    const char *open_quote;
    size_t open_brackets;
    bool has_backslash;
};

static struct span leading_identifier(struct span text)
{
    size_t length = 0;
    for (; length < text.length; length++) {
        unsigned char byte = (unsigned char)text.start[length];
        if (!isalnum(byte) && byte != '_' && byte < 0x80)
            break;
    }
    return span_head(text, length);
}

struct span defined_name(const char *function_name)
{
    const char *dot = strrchr(function_name, '.');
    struct span name = span_of(dot ? dot + 1 : function_name);
    return leading_identifier(name).length == name.length ? name : SPAN("");
}

static const char *quote_at(struct span text)
{
    if (text.start[0] == '"')
        return span_starts_with(text, "\"\"\"") ? "\"\"\"" : "\"";
    if (text.start[0] == '\'')
        return span_starts_with(text, "'''") ? "'''" : "'";
    return NULL;
}

/* Returns how many bytes it took. */
static size_t scan_token(struct continuation *state, struct span text)
{
    char byte = text.start[0];
    if (byte == '\\') {
        state->has_backslash = text.length == 1;
        return 2;
    }
    if (state->open_quote) {
        size_t length = strlen(state->open_quote);
        if (!span_starts_with(text, state->open_quote))
            return 1;
        state->open_quote = NULL;
        return length;
    }
    if (byte == '(' || byte == '[' || byte == '{')
        state->open_brackets++;
    else if ((byte == ')' || byte == ']' || byte == '}') && state->open_brackets)
        state->open_brackets--;
    state->open_quote = quote_at(text);
    return state->open_quote ? strlen(state->open_quote) : byte == '#' ? text.length : 1;
}

static void scan_line(struct continuation *state, struct span line)
{
    state->has_backslash = false;
    while (line.length)
        line = span_from(line, scan_token(state, line));
    if (state->open_quote && strlen(state->open_quote) == 1 && !state->has_backslash)
        state->open_quote = NULL;
}

static struct span name_defined_by(struct span statement)
{
    span_take_prefix(&statement, "async ");
    if (!span_take_prefix(&statement, "def ") && !span_take_prefix(&statement, "class "))
        return SPAN("");
    return leading_identifier(span_trim(statement));
}

/* Returns the definition that the statement is in, or that it starts. */
static uint32_t add_statement(struct outline *outline, uint32_t owner, struct span line,
                              uint32_t number)
{
    struct span statement = span_trim(line), name = name_defined_by(statement);
    size_t indent = (size_t)(statement.start - line.start);
    bool follows_decorator = owner != NO_ID && !outline->definitions.items[owner].keyword_line;
    if (!follows_decorator) {
        while (owner != NO_ID && outline->definitions.items[owner].indent >= indent)
            owner = outline->definitions.items[owner].parent;
        if (!name.length && statement.start[0] != '@')
            return owner;
        ARRAY_PUSH(outline->definitions, (struct definition){ SPAN(""), number, 0, owner, indent });
        owner = (uint32_t)outline->definitions.count - 1;
    }
    if (name.length) {
        outline->definitions.items[owner].name = name;
        outline->definitions.items[owner].keyword_line = number;
        string_pool_intern(&outline->names, name);
    }
    return owner;
}

struct outline outline_python(const struct file_text *text)
{
    struct outline outline = { 0 };
    struct continuation state = { 0 };
    uint32_t owner = NO_ID;
    for (uint32_t i = 0; i < text->lines.count; i++) {
        struct span line = text->lines.items[i], code = span_trim(line);
        bool continues = state.open_quote || state.open_brackets || state.has_backslash;
        if (!continues && code.length && code.start[0] != '#')
            owner = add_statement(&outline, owner, line, i + 1);
        ARRAY_PUSH(outline.owners, owner);
        scan_line(&state, line);
    }
    return outline;
}

void outline_free(struct outline *outline)
{
    free(outline->definitions.items);
    free(outline->owners.items);
    string_pool_free(&outline->names);
}

bool outline_defines(const struct outline *outline, struct span name)
{
    return string_pool_find(&outline->names, name) != NO_ID;
}

const struct definition *outline_around(const struct outline *outline, uint32_t line,
                                        struct span name)
{
    uint32_t owner =
        line && line <= outline->owners.count ? outline->owners.items[line - 1] : NO_ID;
    for (int depth = 0; owner != NO_ID && depth < MOST_NESTING; depth++) {
        const struct definition *definition = &outline->definitions.items[owner];
        if (span_equal(definition->name, name))
            return definition;
        owner = definition->parent;
    }
    return NULL;
}
