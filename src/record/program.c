#include "record/program.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"
#include "record/files.h"

enum { SCRIPT_HEAD_SIZE = 4096, NAME_LIMIT = 60 };

static void add_word(string_list *list, struct span word)
{
    ARRAY_PUSH(*list, span_dup(word));
}

void add_words(string_list *list, const string_list *more)
{
    for (size_t i = 0; i < more->count; i++)
        add_word(list, span_of(more->items[i]));
}

static bool is_executable(const char *path)
{
    return path_is_regular_file(path) && access(path, X_OK) == 0;
}

char *find_executable(const char *name)
{
    if (strchr(name, '/'))
        return is_executable(name) ? xstrdup(name) : NULL;
    const char *search_path = getenv("PATH");
    struct span rest = span_of(search_path ? search_path : "/usr/bin:/bin");
    for (struct span folder; span_next_field(&rest, ':', &folder);) {
        folder = folder.length ? folder : SPAN(".");
        char *path = xasprintf("%.*s/%s", (int)folder.length, folder.start, name);
        if (is_executable(path))
            return path;
        free(path);
    }
    return NULL;
}

static struct span last_part(struct span path)
{
    struct span folder;
    span_split_last(path, '/', &folder, &path);
    return path;
}

/* python, python3.13t or pypy3, but not python-lsp-server or python3-config. */
static bool names_interpreter(struct span path)
{
    struct span name = last_part(path);
    if (!span_take_prefix(&name, "python") && !span_take_prefix(&name, "pypy"))
        return false;
    span_take_suffix(&name, "-dbg");
    for (size_t i = 0; i < name.length; i++)
        if (!strchr("0123456789.dmtw", name.start[i]))
            return false;
    return true;
}

/* Where the path is too long for a #! line or holds a blank, installers have a shell run:
 *     '''exec' "/the path/python" "$0" "$@" */
static void read_exec_line(struct span line, string_list *python)
{
    struct span path = span_head(line, span_find(line, " \"$0\""));
    if (!span_take_prefix(&path, "'''exec' "))
        return;
    if (path.length >= 2 && strchr("\"'", path.start[0]))
        path = span_from(span_head(path, path.length - 1), 1);
    if (names_interpreter(path) && !span_contains(path, "$("))
        add_word(python, path);
}

/* Adds the interpreter that a script asks for, with its options, if that is Python. */
static void read_shebang(const char *script, string_list *python)
{
    char head[SCRIPT_HEAD_SIZE];
    FILE *file = fopen(script, "rb");
    if (!file)
        return;
    struct span rest = { head, fread(head, 1, sizeof head, file) }, line, word;
    fclose(file);
    if (!span_next_line(&rest, &line) || !span_take_prefix(&line, "#!") ||
        !span_next_word(&line, &word))
        return;
    if (span_is(last_part(word), "env") && span_next_word(&line, &word) && span_is(word, "-S"))
        span_next_word(&line, &word);
    if (names_interpreter(word)) {
        do
            add_word(python, word);
        while (span_next_word(&line, &word));
    } else if (span_next_line(&rest, &line)) {
        read_exec_line(line, python);
    }
}

/* Takes one option of the interpreter, which may be bunched (-uBmpytest) or be followed by its
 * value. Returns the index of the next word. */
static size_t take_option(struct program *program, size_t at)
{
    const char *word = program->command.items[at++];
    const char *letter = word[1] == '-' ? NULL : strpbrk(word, "cmWX");
    if (letter && strchr("cm", *letter)) {
        program->kind = *letter == 'c' ? TARGET_CODE : TARGET_MODULE;
        if (letter > word + 1)
            add_word(&program->python, (struct span){ word, (size_t)(letter - word) });
        if (letter[1])
            add_word(&program->target, span_of(letter + 1));
        return at;
    }
    add_word(&program->python, span_of(word));
    bool value_follows = letter ? !letter[1] : strcmp(word, "--check-hash-based-pycs") == 0;
    if (value_follows && at < program->command.count)
        add_word(&program->python, span_of(program->command.items[at++]));
    return at;
}

/* The command starts with the interpreter. */
static bool split_command(struct program *program, struct error *err)
{
    char **words = program->command.items;
    size_t at = 1, count = program->command.count;
    char *interpreter = find_executable(words[0]);
    if (!interpreter)
        return fail(err, 0, "%s: command not found", words[0]);
    ARRAY_PUSH(program->python, interpreter);

    while (at < count && program->kind == TARGET_UNKNOWN) {
        if (words[at][0] == '-' && words[at][1] && strcmp(words[at], "--") != 0) {
            at = take_option(program, at);
        } else {
            program->kind = TARGET_SCRIPT;
            at += strcmp(words[at], "--") == 0;
        }
    }
    while (at < count)
        add_word(&program->target, span_of(words[at++]));

    if (program->target.count == 0)
        return fail(err, 0, "%s has nothing to run; give it a script, -m MODULE or -c CODE",
                    words[0]);
    const char *first = program->target.items[0];
    if (program->kind == TARGET_SCRIPT && strcmp(first, "-") != 0 && !file_exists(first))
        return fail(err, 0, "%s: no such script", first);
    return true;
}

bool program_identify(const char *const *words, size_t count, struct program *program,
                      struct error *err)
{
    *program = (struct program){ 0 };
    if (count == 0)
        return fail(err, 0, "nothing to record; try: hotline record -- python app.py");

    struct span first = span_of(words[0]);
    bool is_source = span_ends_with(first, ".py") && path_is_regular_file(words[0]);
    char *path = is_source ? xstrdup(words[0]) : find_executable(words[0]);
    if (!path)
        return fail(err, 0, "%s: command not found", words[0]);
    if (!names_interpreter(first))
        read_shebang(path, &program->command);
    if (is_source && program->command.count == 0)
        add_word(&program->command, SPAN("python3"));
    add_word(&program->command, program->command.count ? span_of(path) : first);
    free(path);
    for (size_t i = 1; i < count; i++)
        add_word(&program->command, span_of(words[i]));

    return !names_interpreter(span_of(program->command.items[0])) || split_command(program, err);
}

void program_free(struct program *program)
{
    string_list_free(&program->command);
    string_list_free(&program->python);
    string_list_free(&program->target);
}

char *program_name(const struct program *program)
{
    const string_list *words = program->target.count ? &program->target : &program->command;
    struct span name = program->kind == TARGET_CODE ? SPAN("") : span_of(words->items[0]);
    span_take_suffix(&name, "/");
    span_take_suffix(&name, ".py");
    name = span_head(last_part(name), NAME_LIMIT);

    char *plain = span_dup(name);
    for (char *byte = plain; *byte; byte++)
        if (isascii(*byte) && !isalnum(*byte) && (*byte != '-' || byte == plain))
            *byte = '_';
    if (strspn(plain, "_") < strlen(plain))
        return plain;
    free(plain);
    return xstrdup("profile");
}
