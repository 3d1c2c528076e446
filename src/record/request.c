#include "record/request.h"

#include <stdlib.h>

#include "base/path.h"
#include "base/text.h"
#include "input/json.h"
#include "record/files.h"

enum { REQUEST_SIZE_LIMIT = 4 << 20 };

char *request_to_json(const struct record_request *request, const char *recorder,
                      const char *output)
{
    cJSON *object = cJSON_CreateObject();
    cJSON *command = cJSON_AddArrayToObject(object, "command");
    for (size_t i = 0; i < request->command.count; i++)
        if (!cJSON_AddItemToArray(command, cJSON_CreateString(request->command.items[i])))
            out_of_memory();
    char *folder = path_from_working_folder(".");
    cJSON_AddStringToObject(object, "folder", folder);
    cJSON_AddStringToObject(object, "recorder", recorder);
    cJSON_AddBoolToObject(object, "memory", request->memory);
    cJSON_AddStringToObject(object, "output", path_base_name(output));
    char *text = cJSON_Print(object);
    if (!text)
        out_of_memory();
    free(folder);
    cJSON_Delete(object);
    return text;
}

static const char *keep(struct record_request *request, char *text)
{
    const char *kept = arena_copy(&request->text, span_of(text));
    free(text);
    return kept;
}

static bool request_from_json(const cJSON *object, const char *profile_path,
                              struct record_request *request)
{
    const cJSON *command = json_member(object, "command"), *word;
    if (!cJSON_IsArray(command))
        return false;
    cJSON_ArrayForEach (word, command) {
        if (!cJSON_IsString(word))
            return false;
        ARRAY_PUSH(request->command, arena_copy(&request->text, span_of(word->valuestring)));
    }
    struct span folder = json_text(object, "folder"), recorder = json_text(object, "recorder"),
                output = json_text(object, "output");
    if (!request->command.count || !folder.length || !recorder.length || !output.length ||
        span_contains(output, "/"))
        return false;

    char *working = path_from_working_folder(".");
    request->folder = span_is(folder, working) ? NULL : arena_copy(&request->text, folder);
    free(working);
    request->recorder = arena_copy(&request->text, recorder);
    request->memory = cJSON_IsTrue(json_member(object, "memory"));
    const char *slash = strrchr(profile_path, '/');
    request->output = keep(request, xasprintf("%.*s%s", slash ? (int)(slash + 1 - profile_path) : 0,
                                              profile_path, output.start));
    request->fresh_name = true;
    return true;
}

bool record_request_read(const char *profile_path, struct record_request *request,
                         struct error *err)
{
    *request = (struct record_request){ 0 };
    char *path = xasprintf("%s.source/" REQUEST_FILE, profile_path);
    struct buffer text = { 0 };
    bool is_read = file_read(path, REQUEST_SIZE_LIMIT, &text, err) ||
                   fail(err, 0, "%s was not made by hotline record", profile_path);
    if (is_read) {
        cJSON *object = cJSON_ParseWithLength(buffer_text(&text), text.length);
        is_read = request_from_json(object, profile_path, request) ||
                  fail(err, 0, "%s is damaged; run hotline record again", path);
        cJSON_Delete(object);
    }
    if (!is_read)
        record_request_free(request);
    buffer_free(&text);
    free(path);
    return is_read;
}

void record_request_free(struct record_request *request)
{
    free(request->command.items);
    arena_free(&request->text);
    *request = (struct record_request){ 0 };
}

/* Bytes that a terminal would not show as they are take the $'\n' form, so nothing is hidden. */
static void add_quoted_character(struct buffer *out, struct span bytes, uint32_t character)
{
    if (character == '\'') {
        buffer_add_text(out, "'\\''");
    } else if (character != REPLACEMENT_CHARACTER && text_safe_character(character) == character) {
        buffer_add(out, bytes);
    } else {
        buffer_add_text(out, "'$'");
        for (size_t i = 0; i < bytes.length; i++)
            buffer_printf(out, "\\%03o", (unsigned char)bytes.start[i]);
        buffer_add_text(out, "''");
    }
}

char *shell_quote(const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "%+,-./:=@_";
    if (*word && !word[strspn(word, plain)])
        return xstrdup(word);
    struct buffer out = { 0 };
    buffer_add_byte(&out, '\'');
    for (struct span rest = span_of(word); rest.length;) {
        struct span before = rest;
        uint32_t character = text_next(&rest);
        add_quoted_character(&out, span_head(before, before.length - rest.length), character);
    }
    buffer_add_byte(&out, '\'');
    return buffer_release(&out);
}

void add_shell_word(struct buffer *line, const char *word)
{
    char *quoted = shell_quote(word);
    buffer_printf(line, "%s%s", line->length ? " " : "", quoted);
    free(quoted);
}

char *record_request_describe(const struct record_request *request)
{
    struct buffer line = { 0 };
    if (request->folder) {
        buffer_add_text(&line, "cd");
        add_shell_word(&line, request->folder);
        buffer_add_text(&line, " &&");
    }
    for (size_t i = 0; i < request->command.count; i++)
        add_shell_word(&line, request->command.items[i]);
    return buffer_release(&line);
}
