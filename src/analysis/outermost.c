#include "analysis/outermost.h"

#include <stdlib.h>

enum { KIND_COUNT = 3 };

/* Gives each function, line and file a slot in one array of flags that say "on the path". */
struct slots {
    uint32_t of[KIND_COUNT];
};

static struct slots *slots_of_frames(const struct profile *profile, size_t *slot_count)
{
    uint32_t first_line = (uint32_t)profile->functions.count;
    uint32_t first_file = first_line + (uint32_t)profile->lines.count;
    *slot_count = first_file + profile->files.count;
    struct slots *slots = xcalloc(profile->frames.count, sizeof *slots);
    for (frame_id id = 0; id < profile->frames.count; id++) {
        struct frame frame = profile->frames.items[id];
        file_id file = place_of_frame(profile, id).file;
        slots[id] = (struct slots){ {
            frame.function,
            frame.line == NO_ID ? NO_ID : first_line + frame.line,
            file == NO_ID ? NO_ID : first_file + file,
        } };
    }
    return slots;
}

static uint8_t enter(const struct slots *slots, bool *on_path)
{
    unsigned marks = 0;
    for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
        if (slots->of[kind] != NO_ID && !on_path[slots->of[kind]]) {
            on_path[slots->of[kind]] = true;
            marks |= 1U << kind;
        }
    }
    return (uint8_t)marks;
}

static void leave(const struct slots *slots, uint8_t marks, bool *on_path)
{
    for (unsigned kind = 0; kind < KIND_COUNT; kind++)
        if (marks & 1U << kind)
            on_path[slots->of[kind]] = false;
}

uint8_t *mark_outermost(const struct profile *profile)
{
    size_t count = profile->stacks.count;
    const struct stack *stacks = profile->stacks.items;
    uint8_t *marks = xcalloc(count, sizeof *marks);
    if (count == 0)
        return marks;

    stack_id *first_child = ids_new(count), *next_sibling = ids_new(count);
    stack_id at = NO_ID;
    for (stack_id id = (stack_id)count; id-- > 0;) {
        stack_id *first = stacks[id].parent == NO_ID ? &at : &first_child[stacks[id].parent];
        next_sibling[id] = *first;
        *first = id;
    }

    size_t slot_count;
    struct slots *slots = slots_of_frames(profile, &slot_count);
    bool *on_path = xcalloc(slot_count, sizeof *on_path);
    while (at != NO_ID) {
        marks[at] = enter(&slots[stacks[at].frame], on_path);
        stack_id next = first_child[at];
        for (; next == NO_ID && at != NO_ID; at = stacks[at].parent) {
            leave(&slots[stacks[at].frame], marks[at], on_path);
            next = next_sibling[at];
        }
        at = next;
    }
    free(on_path);
    free(slots);
    free(first_child);
    free(next_sibling);
    return marks;
}
