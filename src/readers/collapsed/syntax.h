/* The pieces of a row of collapsed stacks, in the spellings of py-spy, Python, Austin and perf. */
#ifndef HOTLINE_READERS_COLLAPSED_SYNTAX_H
#define HOTLINE_READERS_COLLAPSED_SYNTAX_H

#include "model/profile.h"

struct row {
    struct span stack;
    double weight;

    /* Austin's full mode writes "time,idle,memory". */
    enum thread_state state;
    double memory;
};

/* False for a line that does not end in a weight. */
bool parse_row(struct span line, struct row *row);

bool is_comment(struct span line);

/* A log's line can end in a number too, as in "Wrote 3 files; errors: 2". The first says that a
 * stack may be such a line, and the second that it almost surely is. */
bool reads_as_prose(struct span stack);
bool is_sentence(struct span text);

/* The frames at the root that are not code. */
struct row_owner {
    struct span process_id, command, thread_id, thread_name;
    enum recorder recorder; /* whose spelling it is */
};

/* Takes them off the stack. py-spy lets a thread's name hold a ';', which takes a guess. */
struct row_owner take_owner(struct span *stack, bool names_may_hold_semicolons);

/* The length of the first frame, which goes on past any ';' between square brackets. NOT_FOUND if
 * a bracket is never closed. */
size_t bracketed_frame_length(struct span stack);

struct frame_text {
    struct span name, file, module;
    uint32_t line;
    enum recorder recorder;
};

struct frame_text parse_frame(struct span text);

#endif
