/* What each function of a Python profile says on its own. */
#include <stdlib.h>

#include "analysis/classify/classification.h"
#include "analysis/classify/lookup.h"
#include "analysis/classify/reasons.h"
#include "base/path.h"

enum file_state { FILE_UNSEEN, FILE_HAS_RULES, FILE_HAS_NO_RULES };

/* Many functions share a file or a binary, which is looked up once. */
struct finder {
    const struct classification *classification;
    struct sources *sources;
    uint8_t *file_states;
    struct id_map library_ids; /* by the address of the interned path */
    ARRAY(struct clue) libraries;
};

struct span binary_of(const struct function *function)
{
    struct span name = span_of(function->name);
    if (function->module && strcmp(function->module, "[unknown]") != 0)
        return span_of(function->module);
    bool is_bracketed = span_take_prefix(&name, "[") && span_take_suffix(&name, "]");
    return is_bracketed && !span_is(name, "unknown") ? name : SPAN("");
}

bool is_shared_library(struct span path)
{
    return span_ends_with(path, ".so") || span_contains(path, ".so.") ||
           span_ends_with(path, ".dylib") || span_ends_with(path, ".pyd") ||
           span_ends_with(path, ".dll") || span_ends_with(path, ".DLL");
}

static enum home home_of(struct span path, const struct rule *rule)
{
    if (rule && rule->strength == STRENGTH_HELPER)
        return HOME_SYSTEM;
    if (rule && rule->strength == STRENGTH_INTERPRETER)
        return HOME_INTERPRETER;
    if (span_contains(path, ".cpython-") || span_contains(path, ".abi3.") ||
        span_ends_with(path, ".pyd"))
        return HOME_EXTENSION;
    return is_shared_library(path) ? HOME_LIBRARY : HOME_UNKNOWN;
}

static struct clue library_clue(struct finder *finder, struct span path)
{
    if (path.length == 0)
        return (struct clue){ 0 };
    uint32_t *id = id_map_at(&finder->library_ids, (uintptr_t)path.start);
    if (*id == NO_ID) {
        const struct rule *rule =
            rule_for_library(finder->classification->rules, SCHEME_PYTHON, path);
        *id = (uint32_t)finder->libraries.count;
        ARRAY_PUSH(finder->libraries, (struct clue){ rule, home_of(path, rule), false });
    }
    return finder->libraries.items[*id];
}

/* Names such as `read` and `list_sort` mean what we think only in libc and the interpreter. */
static const struct rule *symbol_rule(const struct rules *rules, struct span name, enum home home)
{
    bool is_foreign = home == HOME_EXTENSION || home == HOME_LIBRARY;
    const struct rule *rule = rule_for_symbol(rules, SCHEME_PYTHON, name);
    if (rule && is_foreign && rule->strength == STRENGTH_INTERPRETER)
        return NULL;
    return rule || is_foreign ? rule : rule_for_system_call(rules, name);
}

static bool is_nameless(const struct function *function)
{
    return function->name[0] == '[' || span_starts_with(span_of(function->name), "0x");
}

static struct clue native_clue(struct finder *finder, const struct function *function)
{
    const struct classification *classification = finder->classification;
    struct span binary = binary_of(function);
    struct span file = span_of(profile_path(classification->profile, function->file));
    struct clue clue = library_clue(finder, binary.length ? binary : file);
    const struct rule *rule =
        symbol_rule(classification->rules, span_of(function->name), clue.home);

    if (rule && (rule->is_users || !clue.rule || !clue.rule->is_users))
        clue.rule = rule;
    if (!clue.rule && function->kind == FUNCTION_KERNEL)
        clue.rule = &reasons[REASON_KERNEL_WORK];
    else if (!clue.rule)
        clue.rule =
            &reasons[is_nameless(function) && binary.length == 0 ? REASON_NO_NAME : REASON_NO_RULE];
    clue.is_bytecode = clue.rule->bucket == BUCKET_PYTHON_CPU;
    return clue;
}

static bool file_has_rules(struct finder *finder, file_id file, const char *path)
{
    if (file == NO_ID)
        return true;
    if (finder->file_states[file] == FILE_UNSEEN)
        finder->file_states[file] =
            rules_may_name_file(finder->classification->rules, span_of(path)) ? FILE_HAS_RULES
                                                                              : FILE_HAS_NO_RULES;
    return finder->file_states[file] == FILE_HAS_RULES;
}

/* The user's own queue.py is not the standard library's. But where a profile keeps only base names,
 * numpy's files pass for the user's too, and only finding the file settles it. */
static bool is_surely_mine(const struct finder *finder, function_id id)
{
    const struct profile *profile = finder->classification->profile;
    file_id file = profile->functions.items[id].file;
    const char *path = profile_path(profile, file);
    if (!path || !finder->classification->is_mine[id])
        return false;
    return path_base_name(path) != path || profile->recording.recorder == RECORDER_PY_SPY ||
           (finder->sources && sources_text(finder->sources, file)->origin != SOURCE_MISSING);
}

static const struct rule *python_rule(struct finder *finder, function_id id)
{
    const struct classification *classification = finder->classification;
    const struct function *function = &classification->profile->functions.items[id];
    const char *path = profile_path(classification->profile, function->file);
    if (!file_has_rules(finder, function->file, path))
        return NULL;

    struct span file = span_of(path), name = span_of(function->name);
    const struct rule *rule = rule_for_function(classification->rules, RULE_FUNCTION, file, name);
    if (!classification->has_builtins && !(rule && rule->is_users)) {
        const struct rule *wrapper =
            rule_for_function(classification->rules, RULE_WRAPPER, file, name);
        rule = wrapper && (!rule || wrapper->is_users) ? wrapper : rule;
    }
    return rule && (rule->is_users || !is_surely_mine(finder, id)) ? rule : NULL;
}

static const struct rule *builtin_rule(const struct classification *classification,
                                       const struct function *function)
{
    const char *module =
        function->module ? function->module : profile_path(classification->profile, function->file);
    if (module && (module[0] == '~' || module[0] == '<'))
        module = NULL;
    return rule_for_builtin(classification->rules, span_of(module), span_of(function->name));
}

static struct clue clue_or(const struct rule *rule, enum reason otherwise)
{
    return (struct clue){ .rule = rule ? rule : &reasons[otherwise] };
}

static struct clue find_clue(struct finder *finder, function_id id)
{
    const struct classification *classification = finder->classification;
    const struct function *function = &classification->profile->functions.items[id];
    struct clue clue;
    switch (function->kind) {
    case FUNCTION_PYTHON:
        clue = clue_or(python_rule(finder, id), REASON_BYTECODE);
        clue.is_bytecode = true;
        return clue;
    case FUNCTION_BUILTIN:
        return clue_or(builtin_rule(classification, function), REASON_NO_RULE);
    case FUNCTION_MARKER:
    case FUNCTION_OTHER:
        return clue_or(
            rule_for_symbol(classification->rules, SCHEME_PYTHON, span_of(function->name)),
            function->kind == FUNCTION_OTHER ? REASON_BYTECODE : REASON_NO_NAME);
    default:
        return native_clue(finder, function);
    }
}

struct clue *find_python_clues(const struct classification *classification, struct sources *sources)
{
    const struct profile *profile = classification->profile;
    struct finder finder = { classification, sources,
                             xcalloc(profile->files.count, sizeof(uint8_t)) };
    struct clue *clues = xcalloc(profile->functions.count, sizeof *clues);
    for (function_id id = 0; id < profile->functions.count; id++)
        clues[id] = find_clue(&finder, id);
    free(finder.file_states);
    free(finder.libraries.items);
    id_map_free(&finder.library_ids);
    return clues;
}
