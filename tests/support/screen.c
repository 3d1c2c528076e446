#include "support/screen.h"

#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

static void add_row(struct buffer *out, const struct grid *grid, int y, bool only_selected)
{
    bool has_cursor = false;
    for (int x = 0; x < grid->width; x++)
        has_cursor |= grid_cell_at(grid, x, y)->overlay == STYLE_SELECTED;
    for (int x = 0; x < grid->width; x++) {
        const struct grid_cell *cell = grid_cell_at(grid, x, y);
        if (only_selected && cell->overlay != STYLE_SELECTED && !(has_cursor && cell->overlay))
            continue;
        if (cell->character)
            text_encode(out, cell->character);
        if (cell->accent)
            text_encode(out, cell->accent);
    }
    while (span_ends_with(buffer_span(out), " "))
        buffer_truncate(out, out->length - 1);
}

void screen_resize(struct screen *screen, int width, int height)
{
    app_draw(&screen->app, grid_reset(&screen->grid, width, height));
    buffer_truncate(&screen->text, 0);
    for (int y = 0; y < height; y++) {
        add_row(&screen->text, &screen->grid, y, false);
        buffer_add_byte(&screen->text, '\n');
    }
}

static void enter_clean_surroundings(void)
{
    const char *top = getenv("HOTLINE_TOP");
    if (top && chdir(top) != 0)
        fail_test("cannot enter %s", top);
    setenv("XDG_CONFIG_HOME", "/nonexistent", 1);
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, "en_US.UTF-8");
}

struct screen *screen_open(int width, int height, const char *arguments)
{
    enter_clean_surroundings();
    struct screen *screen = xcalloc(1, sizeof *screen);
    string_list_add(&screen->words, "hotline");
    struct span rest = span_of(arguments);
    for (struct span word; span_next_word(&rest, &word);)
        ARRAY_PUSH(screen->words, span_dup(word));
    ARRAY_PUSH(screen->words, NULL);

    struct error err;
    if (!options_parse(&screen->options, (int)screen->words.count - 1, screen->words.items, &err) ||
        !app_init(&screen->app, &screen->options, &err))
        fail_test("%s", err.message);
    screen->workspace = workspace_load(&screen->options, (struct progress){ 0 }, &err);
    if (!screen->workspace || !app_start(&screen->app, screen->workspace, &err))
        fail_test("%s", err.message);
    screen->grid = (struct grid){ .has_unicode = !screen->options.ascii, .has_colour = true };
    screen_resize(screen, width, height);
    return screen;
}

struct screen *screen_open_text(int width, int height, const char *arguments, const char *profile)
{
    char path[] = "/tmp/hotline-XXXXXX";
    int descriptor = mkstemp(path);
    if (descriptor < 0 || write(descriptor, profile, strlen(profile)) != (ssize_t)strlen(profile))
        fail_test("cannot write %s", path);
    close(descriptor);
    char *all = xasprintf("%s %s", arguments, path);
    struct screen *screen = screen_open(width, height, all);
    free(all);
    unlink(path);
    return screen;
}

void screen_close(struct screen *screen)
{
    app_free(&screen->app);
    workspace_free(screen->workspace);
    options_free(&screen->options);
    string_list_free(&screen->words);
    grid_free(&screen->grid);
    buffer_free(&screen->text);
    free(screen);
}

void screen_send(struct screen *screen, struct event event)
{
    app_handle(&screen->app, event);
    screen_resize(screen, screen->grid.width, screen->grid.height);
}

void screen_press(struct screen *screen, const char *keys)
{
    struct span rest = span_of(keys);
    for (struct span name; span_next_word(&rest, &name);) {
        struct event event = { .kind = EVENT_KEY };
        if (!key_named(name, &event.key))
            fail_test("'%.*s' is not a key", SPAN_QUOTED(name));
        screen_send(screen, event);
    }
}

void screen_type(struct screen *screen, const char *text)
{
    for (struct span rest = span_of(text); rest.length;)
        screen_send(screen, (struct event){ .kind = EVENT_KEY, .key = text_next(&rest) });
}

void screen_click(struct screen *screen, const char *text)
{
    struct spot spot = screen_find(screen, text);
    screen_send(screen, (struct event){ .kind = EVENT_CLICK, .x = spot.x, .y = spot.y });
}

bool screen_shows(const struct screen *screen, const char *text)
{
    return span_contains(buffer_span(&screen->text), text);
}

struct spot screen_find(const struct screen *screen, const char *text)
{
    struct span rest = buffer_span(&screen->text);
    int y = 0;
    for (struct span row; span_next_line(&rest, &row); y++)
        if (span_contains(row, text))
            return (struct spot){ text_width(span_head(row, span_find(row, text))), y };
    fail_test("'%s' is not on the screen:\n%s", text, buffer_text(&screen->text));
}

struct grid_cell screen_cell(const struct screen *screen, const char *text)
{
    struct spot spot = screen_find(screen, text);
    return *grid_cell_at(&screen->grid, spot.x, spot.y);
}

char *screen_selected_row(const struct screen *screen)
{
    struct buffer row = { 0 };
    struct rect area = screen->app.areas[screen->app.focus];
    for (int y = area.y; y < area.y + area.height; y++)
        add_row(&row, &screen->grid, y, true);
    return buffer_release(&row);
}

void assert_hides_at(const char *file, int line, const struct screen *screen, const char *text)
{
    if (screen_shows(screen, text))
        fail_test_at(file, line, "'%s' should not show:\n%s", text, buffer_text(&screen->text));
}

void assert_selected_at(const char *file, int line, const struct screen *screen, const char *text)
{
    char *row = screen_selected_row(screen);
    if (!strstr(row, text))
        fail_test_at(file, line, "'%s' is not selected:\n%s", text, buffer_text(&screen->text));
    free(row);
}
