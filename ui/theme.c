#include "ui/theme.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/embedded.h"
#include "base/path.h"

enum { LARGEST_THEME_FILE = 1 << 20, LAST_INDEXED_COLOUR = 255 };

static bool find_word(struct span word, const char *const *words, size_t count, size_t *index)
{
    for (*index = 0; *index < count; ++*index)
        if (span_is(word, words[*index]))
            return true;
    return false;
}

static bool parse_colour(struct span word, struct colour *colour)
{
    static const char *const names[] = { "black", "red",     "green", "yellow",
                                         "blue",  "magenta", "cyan",  "white" };
    size_t index;
    uint32_t number;
    char digits[7] = { 0 };
    if (span_is(word, "default")) {
        *colour = (struct colour){ COLOUR_DEFAULT, 0 };
    } else if (find_word(word, names, COUNT(names), &index)) {
        *colour = (struct colour){ COLOUR_INDEXED, (int)index };
    } else if (span_to_u32(word, &number) && number <= LAST_INDEXED_COLOUR) {
        *colour = (struct colour){ COLOUR_INDEXED, (int)number };
    } else if (span_take_prefix(&word, "#") && word.length == 6 &&
               strspn(memcpy(digits, word.start, 6), "0123456789abcdefABCDEF") == 6) {
        *colour = (struct colour){ COLOUR_RGB, (int)strtol(digits, NULL, 16) };
    } else {
        return false;
    }
    return true;
}

static bool parse_look(struct span words, struct look *look, long line, struct error *err)
{
    static const char *const attributes[] = { "bold", "dim", "italic", "underline", "reverse" };
    *look = (struct look){ 0 };
    for (struct span word; span_next_word(&words, &word);) {
        size_t index;
        struct colour *colour = &look->ink;
        if (span_is(word, "on")) {
            colour = &look->paper;
            span_next_word(&words, &word);
        } else if (find_word(word, attributes, COUNT(attributes), &index)) {
            look->attributes |= 1U << index;
            continue;
        }
        if (!parse_colour(word, colour))
            return fail(err, line,
                        "'%.*s' is not a colour (a name, 0 to 255, or #rrggbb) or an attribute",
                        SPAN_QUOTED(word));
    }
    return true;
}

static bool parse_setting(struct theme *theme, struct span text, const struct themes *known,
                          long line, struct error *err)
{
    struct span name, value;
    if (!span_split(text, '=', &name, &value))
        return fail(err, line, "expected STYLE = COLOUR");
    name = span_trim(name);
    if (span_is(name, "base")) {
        const struct theme *base = themes_find(known, span_trim(value));
        if (!base)
            return fail(err, line, "there is no built-in theme named '%.*s'",
                        SPAN_QUOTED(span_trim(value)));
        memcpy(theme->looks, base->looks, sizeof theme->looks);
        return true;
    }
    for (enum style style = 0; style < STYLE_COUNT; style++)
        if (span_is(name, style_name(style)))
            return parse_look(value, &theme->looks[style], line, err);
    return fail(err, line, "there is no style named '%.*s'", SPAN_QUOTED(name));
}

bool theme_parse(struct theme *theme, struct span text, const struct themes *known,
                 struct error *err)
{
    span_take_prefix(&text, "\xef\xbb\xbf");
    long number = 0;
    for (struct span line; span_next_line(&text, &line);) {
        number++;
        line = span_trim(line);
        if (line.length && line.start[0] != '#' && !parse_setting(theme, line, known, number, err))
            return false;
    }
    return true;
}

const struct theme *themes_find(const struct themes *themes, struct span name)
{
    for (size_t i = 0; i < themes->all.count; i++)
        if (span_is(name, themes->all.items[i].name))
            return &themes->all.items[i];
    return NULL;
}

/* Each theme starts as the first, so a file written today still covers styles added later. */
static bool add_theme(struct themes *themes, const char *path, struct span text, struct error *err)
{
    struct theme theme = themes->all.count ? themes->all.items[0] : (struct theme){ 0 };
    struct span name = span_of(path_base_name(path));
    span_take_suffix(&name, ".theme");
    snprintf(theme.name, sizeof theme.name, "%.*s", (int)name.length, name.start);
    if (!theme_parse(&theme, text, themes, err)) {
        error_name_file(err, path);
        return false;
    }
    ARRAY_PUSH(themes->all, theme);
    return true;
}

static bool add_theme_file(struct themes *themes, const char *path, struct error *err)
{
    struct buffer text = { 0 };
    bool done = file_read(path, LARGEST_THEME_FILE, &text, err);
    if (done) {
        done = add_theme(themes, path, buffer_span(&text), err);
    } else {
        for (size_t i = 0; i < themes->all.count; i++)
            buffer_printf(&text, "%s%s", i ? ", " : "", themes->all.items[i].name);
        error_set(err, 0, "%s: not a built-in theme (%s), nor a theme file: %s", path,
                  buffer_text(&text), err->message);
    }
    buffer_free(&text);
    return done;
}

bool themes_load(struct themes *themes, const char *choice, struct error *err)
{
    *themes = (struct themes){ 0 };
    const struct embedded_file *first = embedded_next("themes/default.", NULL);
    if (!add_theme(themes, first->path, first->content, err))
        return false;
    for (const struct embedded_file *file = NULL; (file = embedded_next("themes/", file));)
        if (file != first && !add_theme(themes, file->path, file->content, err))
            return false;
    if (!choice)
        return true;
    const struct theme *named = themes_find(themes, span_of(choice));
    themes->chosen = named ? (size_t)(named - themes->all.items) : themes->all.count;
    return named || add_theme_file(themes, choice, err);
}

void themes_free(struct themes *themes)
{
    free(themes->all.items);
}

static struct look lay_over(struct look under, struct look over)
{
    if (over.ink.kind != COLOUR_DEFAULT)
        under.ink = over.ink;
    if (over.paper.kind != COLOUR_DEFAULT)
        under.paper = over.paper;
    under.attributes |= over.attributes;
    return under;
}

struct look theme_look(const struct theme *theme, enum style style, enum style overlay)
{
    struct look look = lay_over(theme->looks[STYLE_TEXT], theme->looks[style]);
    return overlay == STYLE_TEXT ? look : lay_over(look, theme->looks[overlay]);
}

bool theme_has_colour(const struct theme *theme)
{
    return theme->looks[style_of_bucket(BUCKET_PYTHON_CPU)].ink.kind != COLOUR_DEFAULT;
}
