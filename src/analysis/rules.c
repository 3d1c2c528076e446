#include "analysis/rules.h"

#include <stdlib.h>

#include "analysis/classify/rule.h"
#include "base/embedded.h"
#include "base/path.h"

enum { LARGEST_RULE_FILE = 1 << 20 };

struct rules *rules_new(void)
{
    struct rules *rules = xcalloc(1, sizeof *rules);
    struct error err;
    /* A test shows that these have no mistakes. */
    for (const struct embedded_file *file = NULL; (file = embedded_next("src/rules/", file));)
        rules_parse(rules, path_base_name(file->path), file->content, &err);
    return rules;
}

void rules_free(struct rules *rules)
{
    if (!rules)
        return;
    for (size_t scheme = 0; scheme < COUNT(rules->patterns); scheme++)
        for (size_t kind = 0; kind < RULE_KIND_COUNT; kind++)
            pattern_set_free(&rules->patterns[scheme][kind]);
    free(rules->list.items);
    arena_free(&rules->text);
    free(rules);
}

bool rules_add_text(struct rules *rules, const char *name, struct span text, struct error *err)
{
    rules->user_files++;
    text.start = arena_copy(&rules->text, text);
    return rules_parse(rules, arena_copy(&rules->text, span_of(name)), text, err);
}

bool rules_add_file(struct rules *rules, const char *path, struct error *err)
{
    struct buffer text = { 0 };
    bool added = file_read(path, LARGEST_RULE_FILE, &text, err) &&
                 rules_add_text(rules, path, buffer_span(&text), err);
    if (!added)
        error_name_file(err, path);
    buffer_free(&text);
    return added;
}
