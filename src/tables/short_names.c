#include "tables/short_names.h"

#include "base/path.h"

const char *short_path(const char *path)
{
    static const char *const library_folders[] = { "-packages/", "-packages\\", "/node_modules/",
                                                   "/lib/python" };
    for (size_t i = 0; i < COUNT(library_folders); i++) {
        const char *folder = strstr(path, library_folders[i]);
        const char *slash = folder ? strpbrk(folder + strlen(library_folders[i]) - 1, "/\\") : NULL;
        if (slash && slash[1])
            return slash + 1;
    }
    if (!path_is_absolute(path))
        return path;
    const char *name = path_base_name(path);
    if (span_starts_with(span_of(name), "__")) /* __init__.py says nothing without its folder */
        for (name--; name > path && !path_is_separator(name[-1]);)
            name--;
    return *name ? name : path;
}

static struct span quoted_part(struct span *rest)
{
    struct span before, inside = SPAN("");
    if (span_split(*rest, '\'', &before, rest))
        span_split(*rest, '\'', &inside, rest);
    return inside;
}

void shorten_builtin(struct buffer *name)
{
    struct span rest = buffer_span(name);
    struct buffer plain = { 0 };
    if (!span_take_suffix(&rest, ">") && !span_take_suffix(&rest, "}"))
        return;
    rest = span_from(rest, 1);
    if (span_take_prefix(&rest, "built-in method ") ||
        span_take_prefix(&rest, "built-in function ")) {
        span_take_prefix(&rest, "builtins.");
        buffer_add(&plain, span_head(rest, span_find_byte(rest, ' ')));
    } else if (span_starts_with(rest, "method '")) {
        struct span method = quoted_part(&rest), type = quoted_part(&rest);
        buffer_printf(&plain, "%.*s.%.*s", SPAN_QUOTED(type), SPAN_QUOTED(method));
    } else {
        return;
    }
    buffer_free(name);
    *name = plain;
}
