#include "readers/callgrind/callgrind_names.h"

#include "input/limits.h"
#include "readers/common/code_kind.h"

static uint32_t intern(struct callgrind_names *names, struct span text)
{
    /* "~" is the file of Python's built-ins. */
    bool is_unknown = text.length == 0 || span_is(text, "???") || span_is(text, "~");
    return is_unknown ? NO_ID
                      : string_pool_intern(&names->texts, span_head(text, LONGEST_SHARED_NAME));
}

uint32_t callgrind_name(struct callgrind_names *names, enum name_table table, struct span value)
{
    value = span_trim(value);
    struct span digits, name;
    uint64_t number;
    if (!span_starts_with(value, "(") || !span_split(span_from(value, 1), ')', &digits, &name) ||
        !span_to_u64(digits, &number))
        return intern(names, value);
    uint32_t *text = id_map_at(&names->numbered[table], number);
    if (name.length)
        *text = intern(names, span_trim(name));
    return *text;
}

static struct span text_of(const struct callgrind_names *names, uint32_t text)
{
    return text == NO_ID ? SPAN("") : names->texts.strings.items[text];
}

file_id callgrind_file(struct callgrind_names *names, uint32_t text)
{
    file_id *file = id_map_at(&names->files, text);
    if (*file == NO_ID)
        *file = builder_file(names->out, text_of(names, text));
    return *file;
}

static function_id add_function(struct callgrind_names *names, struct callgrind_function function)
{
    struct function_key key = {
        .name = function.name == NO_ID ? SPAN("???") : text_of(names, function.name),
        .module = module_of_path(text_of(names, function.object)),
        .file = callgrind_file(names, function.file),
    };
    key.kind = guess_function_kind(key.name, text_of(names, function.file), false);
    return builder_function(names->out, key);
}

function_id callgrind_function(struct callgrind_names *names, struct callgrind_function function)
{
    uint32_t *place = id_map_at(&names->places, pair_key(function.object, function.file));
    if (*place == NO_ID)
        *place = (uint32_t)names->places.ids.count;
    function_id *id = id_map_at(&names->functions, pair_key(*place, function.name));
    if (*id == NO_ID)
        *id = add_function(names, function);
    return *id;
}

void callgrind_names_free(struct callgrind_names *names)
{
    string_pool_free(&names->texts);
    for (size_t table = 0; table < NAME_TABLE_COUNT; table++)
        id_map_free(&names->numbered[table]);
    id_map_free(&names->files);
    id_map_free(&names->places);
    id_map_free(&names->functions);
}
