/* Themes: the files in themes/, and the user's own. */
#ifndef HOTLINE_UI_THEME_H
#define HOTLINE_UI_THEME_H

#include "base/array.h"
#include "base/error.h"
#include "ui/style.h"

enum {
    ATTRIBUTE_BOLD = 1,
    ATTRIBUTE_DIM = 2,
    ATTRIBUTE_ITALIC = 4,
    ATTRIBUTE_UNDERLINE = 8,
    ATTRIBUTE_REVERSE = 16
};

struct colour {
    enum { COLOUR_DEFAULT, COLOUR_INDEXED, COLOUR_RGB } kind;
    int value;
};

struct look {
    struct colour ink, paper;
    unsigned attributes;
};

struct theme {
    char name[64];
    struct look looks[STYLE_COUNT];
};

struct themes {
    ARRAY(struct theme) all;
    size_t chosen;
};

/* The built-in themes. `choice` is NULL, one's name, or a file. Free them whatever the result. */
bool themes_load(struct themes *themes, const char *choice, struct error *err);
void themes_free(struct themes *themes);
const struct theme *themes_find(const struct themes *themes, struct span name); /* or NULL */

/* Changes the styles that the text sets. Its `base` line may name one of `known`. */
bool theme_parse(struct theme *theme, struct span text, const struct themes *known,
                 struct error *err);

struct look theme_look(const struct theme *theme, enum style style, enum style overlay);
bool theme_has_colour(const struct theme *theme);

#endif
