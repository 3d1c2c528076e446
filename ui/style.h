/* What a piece of the screen is. A theme says how each looks. */
#ifndef HOTLINE_UI_STYLE_H
#define HOTLINE_UI_STYLE_H

#include "tables/value.h"

/* Each with its name in a theme file. The buckets follow, under their own keys. */
#define STYLES(STYLE)                                                                              \
    STYLE(TEXT, "text")                                                                            \
    STYLE(STRONG, "strong")                                                                        \
    STYLE(QUIET, "quiet")                                                                          \
    STYLE(BRAND, "brand")                                                                          \
    STYLE(BORDER, "border")                                                                        \
    STYLE(TITLE, "title")                                                                          \
    STYLE(FOCUS, "focus")                                                                          \
    STYLE(HEADING, "heading")                                                                      \
    STYLE(KEY, "key")                                                                              \
    STYLE(MEDIUM, "medium")                                                                        \
    STYLE(HIGH, "high")                                                                            \
    STYLE(BETTER, "better")                                                                        \
    STYLE(WORSE, "worse")                                                                          \
    STYLE(MEMORY, "memory")                                                                        \
    STYLE(GPU, "gpu")                                                                              \
    STYLE(KEYWORD, "keyword")                                                                      \
    STYLE(DEFINITION, "definition")                                                                \
    STYLE(STRING, "string")                                                                        \
    STYLE(NUMBER, "number")                                                                        \
    STYLE(COMMENT, "comment")                                                                      \
    STYLE(SELECTED, "selected")                                                                    \
    STYLE(CURRENT, "current")                                                                      \
    STYLE(MATCH, "match")                                                                          \
    STYLE(FILLED, "filled")                                                                        \
    STYLE(BLOCK, "block")

/* The last five are overlays: the cursor where the focus is, the cursor elsewhere, a search's
 * match, text set in its own colour, and a frame of the flame graph. */
enum style {
#define STYLE_ID(id, name) STYLE_##id,
    STYLES(STYLE_ID)
#undef STYLE_ID
        STYLE_FIRST_BUCKET,
    STYLE_COUNT = STYLE_FIRST_BUCKET + BUCKET_COUNT
};

const char *style_name(enum style style);
enum style style_of_bucket(enum bucket bucket);
enum style style_of_tone(enum tone tone);

#endif
