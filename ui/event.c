#include "ui/event.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"

static const struct {
    uint32_t key;
    const char *name;
} named_keys[] = {
    { K_UP, "Up" },        { K_DOWN, "Down" },           { K_LEFT, "Left" },   { K_RIGHT, "Right" },
    { K_PAGE_UP, "PgUp" }, { K_PAGE_DOWN, "PgDn" },      { K_HOME, "Home" },   { K_END, "End" },
    { K_TAB, "Tab" },      { K_BACK_TAB, "Shift-Tab" },  { K_ENTER, "Enter" }, { K_ESCAPE, "Esc" },
    { ' ', "Space" },      { K_BACKSPACE, "Backspace" },
};

struct short_text name_of_key(uint32_t key)
{
    struct buffer name = { 0 };
    for (size_t i = 0; i < COUNT(named_keys); i++)
        if (named_keys[i].key == key)
            buffer_add_text(&name, named_keys[i].name);
    if (key >= K_F1)
        buffer_printf(&name, "F%u", key - K_F1 + 1);
    else if (name.length == 0 && key < ' ')
        buffer_printf(&name, "Ctrl-%c", tolower((int)key + '@'));
    else if (name.length == 0)
        text_encode(&name, key);
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%s", buffer_text(&name));
    buffer_free(&name);
    return out;
}

bool key_named(struct span name, uint32_t *key)
{
    struct span rest = name;
    if (name.length == 0)
        return false;
    *key = text_next(&rest);
    if (rest.length == 0)
        return *key != REPLACEMENT_CHARACTER;
    for (size_t i = 0; i < COUNT(named_keys); i++) {
        *key = named_keys[i].key;
        if (span_is_ignoring_case(name, named_keys[i].name))
            return true;
    }
    for (*key = K_F1; *key <= K_F12; ++*key)
        if (span_is_ignoring_case(name, name_of_key(*key).text))
            return true;
    for (*key = K_CONTROL('a'); *key <= K_CONTROL('z'); ++*key)
        if (span_is_ignoring_case(name, name_of_key(*key).text))
            return true;
    return false;
}
