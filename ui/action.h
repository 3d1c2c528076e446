/* Everything that a key can do. One list gives the enum, the default keys, the names in the
 * configuration file and the help screen. */
#ifndef HOTLINE_UI_ACTION_H
#define HOTLINE_UI_ACTION_H

#include <stdbool.h>

/* clang-format off */
#define ACTIONS(ACTION) \
    ACTION(UP,             "up",             "Up k",            "Move up") \
    ACTION(DOWN,           "down",           "Down j",          "Move down") \
    ACTION(LEFT,           "left",           "Left h",          "Move or scroll left; close a branch") \
    ACTION(RIGHT,          "right",          "Right l",         "Move or scroll right; open a branch") \
    ACTION(PAGE_UP,        "page-up",        "PgUp Ctrl-b",     "Move up a page") \
    ACTION(PAGE_DOWN,      "page-down",      "PgDn Ctrl-f",     "Move down a page") \
    ACTION(FIRST,          "first",          "g Home",          "Go to the start") \
    ACTION(LAST,           "last",           "G End",           "Go to the end") \
    ACTION(NEXT_PANE,      "next-pane",      "Tab",             "Next pane") \
    ACTION(PREVIOUS_PANE,  "previous-pane",  "Shift-Tab",       "Previous pane") \
    ACTION(ENTER,          "enter",          "Enter",           "Go in: to source, a bar's rows, evidence") \
    ACTION(BACK,           "back",           "Esc Backspace",   "Go back, or clear the filter") \
    ACTION(FIND,           "find",           "/",               "Filter a table; search source or flame") \
    ACTION(NEXT_MATCH,     "next-match",     "n",               "Next match, or next hot line") \
    ACTION(PREVIOUS_MATCH, "previous-match", "N",               "Previous match, or hot line") \
    ACTION(SORT_NEXT,      "sort-next",      "s",               "Sort by the next column") \
    ACTION(SORT_PREVIOUS,  "sort-previous",  "S",               "Sort by the previous column") \
    ACTION(SORT_REVERSE,   "sort-reverse",   "I",               "Reverse the order") \
    ACTION(EDIT,           "edit",           "e",               "Open the line in your editor") \
    ACTION(COPY,           "copy",           "y",               "Copy file:line") \
    ACTION(FUNCTIONS,      "functions",      "1",               "Functions") \
    ACTION(LINES,          "lines",          "2",               "Lines") \
    ACTION(FILES,          "files",          "3",               "Files") \
    ACTION(CALLS,          "calls",          "4",               "Calls: callers and callees") \
    ACTION(FLAME,          "flame",          "5",               "Flame graph") \
    ACTION(MEMORY,         "memory",         "6",               "Memory") \
    ACTION(OPERATIONS,     "operations",     "7",               "Operations") \
    ACTION(COUNTERS,       "counters",       "8",               "Counters") \
    ACTION(THREADS,        "threads",        "9",               "Threads") \
    ACTION(NEXT_FORM,      "next-form",      "v",               "Next form of this view") \
    ACTION(TOGGLE,         "toggle",         "Space",           "Choose a thread; fold a branch") \
    ACTION(NEXT_METRIC,    "next-metric",    "m",               "Next metric") \
    ACTION(MINE,           "mine",           "o",               "Only my code") \
    ACTION(CHOOSE_THREADS, "choose-threads", "t",               "Choose threads") \
    ACTION(PREVIOUS_RUN,   "previous-profile", "[",             "Previous profile") \
    ACTION(NEXT_RUN,       "next-profile",   "]",               "Next profile") \
    ACTION(COMPARE,        "compare",        "d",               "Compare with the base, or stop") \
    ACTION(SET_BASE,       "set-base",       "b",               "Make this profile the base") \
    ACTION(SWAP,           "swap",           "x",               "Swap the sides of a comparison") \
    ACTION(RECORD,         "record",         "r",               "Record the command again, and compare") \
    ACTION(RELOAD,         "reload",         "R",               "Reload") \
    ACTION(ZOOM,           "zoom",           "z",               "Zoom the pane") \
    ACTION(ADVICE,         "advice",         "a",               "Show or hide the advice") \
    ACTION(NEXT_THEME,     "next-theme",     "T",               "Next theme") \
    ACTION(REDRAW,         "redraw",         "Ctrl-l",          "Redraw the screen") \
    ACTION(HELP,           "help",           "? F1",            "Help") \
    ACTION(QUIT,           "quit",           "q",               "Quit")

enum action {
    ACTION_NONE,
#define ACTION_ID(id, name, keys, help) ACTION_##id,
    ACTIONS(ACTION_ID)
#undef ACTION_ID
    ACTION_COUNT
};
/* clang-format on */

struct action_traits {
    const char *name, *keys, *help;
};

extern const struct action_traits actions[ACTION_COUNT];

static inline bool is_view_action(enum action action)
{
    return action >= ACTION_FUNCTIONS && action <= ACTION_THREADS;
}

#endif
