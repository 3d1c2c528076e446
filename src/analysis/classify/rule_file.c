/* Reads a rule file: [sections], each followed by rules that may run over several lines. */
#include "analysis/classify/lookup.h"
#include "base/buffer.h"

enum { LONGEST_PATTERN = 200, MOST_OPEN_PATTERNS = 1000 };

const char *const rule_kind_names[RULE_KIND_COUNT] = {
    [RULE_BUILTIN] = "builtin", [RULE_SYMBOL] = "symbol",     [RULE_SYSTEM] = "system",
    [RULE_LIBRARY] = "library", [RULE_FUNCTION] = "function", [RULE_WRAPPER] = "wrapper",
    [RULE_CALL] = "call",
};

struct parser {
    struct rules *rules;
    struct error *err;
    long line;
    struct rule rule; /* being read; its bucket is NO_BUCKET before the first section */
    bool in_rule;
    size_t rule_patterns, open_patterns;
};

static enum bucket bucket_with_key(struct span key)
{
    enum bucket bucket = 0;
    while (bucket < BUCKET_COUNT && !span_is(key, buckets[bucket].key))
        bucket++;
    return bucket;
}

static bool refuse_bucket(const struct parser *parser, struct span key)
{
    struct buffer keys = { 0 };
    for (enum bucket bucket = 0; bucket < BUCKET_COUNT; bucket++)
        buffer_printf(&keys, "%s%s", bucket ? ", " : "", buckets[bucket].key);
    error_set(parser->err, parser->line, "unknown bucket '%.*s'; use one of %s", SPAN_QUOTED(key),
              buffer_text(&keys));
    buffer_free(&keys);
    return false;
}

static bool read_mark(struct parser *parser, struct span word)
{
    parser->rule.is_primitive = span_is(word, "primitive");
    if (word.length == 0 || parser->rule.is_primitive)
        parser->rule.strength = STRENGTH_FULL;
    else if (span_is(word, "helper"))
        parser->rule.strength = STRENGTH_HELPER;
    else if (span_is(word, "interpreter"))
        parser->rule.strength = STRENGTH_INTERPRETER;
    else
        return fail(parser->err, parser->line,
                    "'%.*s' follows the family, where only helper, interpreter or primitive may",
                    SPAN_QUOTED(word));
    return true;
}

static bool read_section(struct parser *parser, struct span heading)
{
    struct span key, family;
    if (!span_take_suffix(&heading, "]") || !span_next_word(&heading, &key) ||
        !span_next_word(&heading, &family))
        return fail(parser->err, parser->line,
                    "expected [BUCKET FAMILY], such as [native-release mylib]");
    parser->rule.bucket = bucket_with_key(key);
    if (parser->rule.bucket == NO_BUCKET)
        return refuse_bucket(parser, key);
    parser->rule.family = arena_copy(&parser->rules->text, family);
    return read_mark(parser, span_trim(heading));
}

static bool start_rule(struct parser *parser, struct span word)
{
    enum rule_kind kind = 0;
    while (kind < RULE_KIND_COUNT && !span_is(word, rule_kind_names[kind]))
        kind++;
    if (kind == RULE_KIND_COUNT)
        return fail(parser->err, parser->line,
                    "unknown kind of rule '%.*s'; use builtin, symbol, system, library, function, "
                    "wrapper or call",
                    SPAN_QUOTED(word));
    if (parser->rule.bucket == NO_BUCKET)
        return fail(parser->err, parser->line, "a rule needs a [BUCKET FAMILY] line above it");
    if (buckets[parser->rule.bucket].scheme != SCHEME_PYTHON && kind != RULE_SYMBOL &&
        kind != RULE_LIBRARY)
        return fail(parser->err, parser->line,
                    "the bucket '%s' takes only symbol and library rules",
                    buckets[parser->rule.bucket].key);
    parser->rule.kind = kind;
    parser->rule.line = parser->line;
    parser->rule.example = SPAN("");
    parser->rule_patterns = 0;
    parser->in_rule = true;
    ARRAY_PUSH(parser->rules->list, parser->rule);
    return true;
}

static bool add_pattern(struct parser *parser, struct span pattern)
{
    const struct rule *rule = &parser->rule;
    struct rules *rules = parser->rules;
    if (pattern.length > LONGEST_PATTERN)
        return fail(parser->err, parser->line, "a pattern is longer than %d bytes",
                    LONGEST_PATTERN);
    /* These are tried on every name. */
    if (pattern.start[0] == '*' && ++parser->open_patterns > MOST_OPEN_PATTERNS)
        return fail(parser->err, parser->line, "over %d patterns start with '*'",
                    MOST_OPEN_PATTERNS);
    if ((rule->kind == RULE_FUNCTION || rule->kind == RULE_WRAPPER) &&
        span_find_byte(pattern, ':') == NOT_FOUND)
        return fail(parser->err, parser->line,
                    "expected FILE:NAME, such as db.py:query, not '%.*s'", SPAN_QUOTED(pattern));
    pattern_set_add(&rules->patterns[buckets[rule->bucket].scheme][rule->kind], pattern,
                    (uint32_t)rules->list.count - 1, rules->user_files);
    parser->rule_patterns++;
    return true;
}

static bool read_patterns(struct parser *parser, struct span rest)
{
    for (struct span word; span_next_word(&rest, &word) && word.start[0] != '#';) {
        if (span_is(word, "e.g.")) {
            ARRAY_LAST(parser->rules->list).example = span_trim(rest);
            break;
        }
        if (!add_pattern(parser, word))
            return false;
    }
    return true;
}

static bool finish_rule(struct parser *parser)
{
    if (!parser->in_rule)
        return true;
    parser->in_rule = false;
    const struct rule *rule = &ARRAY_LAST(parser->rules->list);
    if (parser->rule_patterns == 0)
        return fail(parser->err, rule->line, "expected a pattern after '%s'",
                    rule_kind_names[rule->kind]);
    if (rule->is_users && rule->example.length && rule_for_example(parser->rules, rule) != rule)
        return fail(parser->err, rule->line, "the rule does not match its example '%.*s'",
                    SPAN_QUOTED(rule->example));
    return true;
}

static bool read_line(struct parser *parser, struct span line)
{
    struct span text = span_trim(line), word;
    if (span_find_byte(text, '\0') != NOT_FOUND)
        return fail(parser->err, parser->line, "not a text file; save the rules as UTF-8");
    if (text.length == 0 || text.start[0] == '#')
        return true;
    if (parser->in_rule && text.start != line.start)
        return read_patterns(parser, text);
    if (!finish_rule(parser))
        return false;
    if (span_take_prefix(&text, "["))
        return read_section(parser, span_trim(span_head(text, span_find_byte(text, '#'))));
    return span_next_word(&text, &word) && start_rule(parser, word) && read_patterns(parser, text);
}

bool rules_parse(struct rules *rules, const char *file, struct span text, struct error *err)
{
    struct parser parser = {
        .rules = rules,
        .err = err,
        .rule = { .bucket = NO_BUCKET, .file = file, .is_users = rules->user_files > 0 },
    };
    span_take_prefix(&text, "\xef\xbb\xbf");
    for (struct span line; span_next_line(&text, &line);) {
        parser.line++;
        if (!read_line(&parser, line))
            return false;
    }
    return finish_rule(&parser);
}
