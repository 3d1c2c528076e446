/* Seeded random keys, clicks and resizes over every sample. Under the sanitizers, this finds
 * crashes and leaks; here it also checks that each screen is fit for a terminal. */
#include <glob.h>
#include <stdlib.h>

#include "base/path.h"
#include "base/text.h"
#include "support/screen.h"

enum { EVENTS_FOR_A_PROFILE = 500, EVENTS_FOR_A_PAIR = 2000 };

#define SHOP "sample-profiles/shop/"
#define THUMBS "sample-profiles/collapsed/thumbs-py-spy.folded"

static void assert_fit_for_a_terminal(const struct grid *grid)
{
    for (int y = 0; y < grid->height; y++) {
        for (int x = 0; x < grid->width; x++) {
            uint32_t character = grid_cell_at(grid, x, y)->character;
            bool follows_wide =
                x > 0 && text_character_width(grid_cell_at(grid, x - 1, y)->character) == 2;
            if ((character == 0) != follows_wide ||
                (character && text_safe_character(character) != character))
                fail_test("bad cell U+%04X at %d,%d", character, x, y);
        }
    }
}

static void reload_if_asked(struct app *app, uint64_t *seed)
{
    if (app->request != REQUEST_RELOAD)
        return;
    app->request = REQUEST_NONE;
    struct error err;
    size_t run = random_below(seed, (uint32_t)app->workspace->runs.count);
    struct run *old = workspace_reload(app->workspace, run, (struct progress){ 0 }, &err);
    if (old)
        app_show_run(app, app->run);
    run_free(old);
}

static void do_something(struct screen *screen, uint64_t *seed)
{
    const keymap *keys = &screen->app.keys;
    uint32_t dice = random_below(seed, 100);
    struct event event = { .kind = EVENT_KEY,
                           .key = keys->items[random_below(seed, (uint32_t)keys->count)].key };
    if (dice < 4) {
        uint32_t scale = 1 + random_below(seed, 4);
        screen_resize(screen, 1 + (int)random_below(seed, 45 * scale),
                      1 + (int)random_below(seed, 14 * scale));
        return;
    }
    if (dice < 20) {
        event.kind = dice < 16 ? EVENT_CLICK : dice < 18 ? EVENT_WHEEL_UP : EVENT_WHEEL_DOWN;
        event.x = (int)random_below(seed, (uint32_t)screen->grid.width + 2) - 1;
        event.y = (int)random_below(seed, (uint32_t)screen->grid.height + 2) - 1;
    } else if (dice < 28 || (screen->app.typing && dice < 50)) {
        event.key = dice % 2 ? K_ENTER : K_ESCAPE;
    }
    app_handle(&screen->app, event);
    reload_if_asked(&screen->app, seed);
    if (dice % 3) /* keys also come in bursts, with no draw between them */
        screen_resize(screen, screen->grid.width, screen->grid.height);
}

static void play(const char *arguments, int events)
{
    uint64_t seed = hash_bytes(span_of(arguments));
    struct screen *screen = screen_open(100, 30, arguments);
    for (int i = 0; i < events; i++) {
        do_something(screen, &seed);
        assert_fit_for_a_terminal(&screen->grid);
    }
    screen_close(screen);
}

static bool is_source_file(const char *path)
{
    static const char *const endings[] = { ".py", ".c", ".js", ".go", ".md" };
    for (size_t i = 0; i < COUNT(endings); i++)
        if (span_ends_with(span_of(path), endings[i]))
            return true;
    return false;
}

static void play_pair(const char *first, const char *second)
{
    char *both = xasprintf("%s %s", first, second);
    play(both, EVENTS_FOR_A_PROFILE);
    free(both);
}

/* Against another profile, an id that is used on the wrong side is out of range. */
TEST(every_sample_against_itself_and_against_another)
{
    screen_close(screen_open(80, 24, "--demo")); /* which enters the source tree */
    glob_t found;
    assert_int_equal(glob("sample-profiles/*/*", 0, NULL, &found), 0);
    int played = 0;
    const char *before = SHOP "before/pyspy.folded";
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        if (!path_is_regular_file(path) || is_source_file(path))
            continue;
        play_pair(path, path);
        play_pair(path, before);
        before = path;
        played++;
    }
    globfree(&found);
    assert_true(played >= 10);
}

TEST(the_shop_before_and_after)
{
    play("--demo", EVENTS_FOR_A_PAIR);
    play("--source-dir " SHOP "after/src " SHOP "before/pyspy.folded " SHOP "after/pyspy.folded",
         EVENTS_FOR_A_PAIR);
    play(SHOP "before/cprofile.prof " SHOP "after/cprofile.prof " SHOP "after/pyspy.folded " SHOP
              "after/scalene.json.gz",
         EVENTS_FOR_A_PAIR);
}

/* The mean of repeats is a profile of its own, with more functions, threads and metrics than the
 * first of them. */
TEST(unlike_repeats)
{
    play("diff " SHOP "before/pyspy.folded " THUMBS
         " --vs tests/data/compare/more-files.folded " THUMBS,
         EVENTS_FOR_A_PAIR);
    play("diff " SHOP "before/scalene.json.gz --vs " SHOP "after/cprofile.prof " SHOP
         "before/cprofile.prof",
         EVENTS_FOR_A_PAIR);
}

RUN_TESTS(cmocka_unit_test(unlike_repeats),
          cmocka_unit_test(every_sample_against_itself_and_against_another),
          cmocka_unit_test(the_shop_before_and_after))
