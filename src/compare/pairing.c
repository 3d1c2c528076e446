#include "compare/pairing.h"

#include <stdlib.h>

#include "base/path.h"
#include "compare/match.h"

size_t count_things(const struct profile *profile, enum row_kind kind)
{
    const size_t counts[ROW_KIND_COUNT] = {
        [ROW_FUNCTION] = profile->functions.count, [ROW_LINE] = profile->lines.count,
        [ROW_FILE] = profile->files.count,         [ROW_OPERATION] = profile->operations.count,
        [ROW_COUNTER] = profile->counters.count,   [ROW_LEAK] = profile->leaks.count,
    };
    return counts[kind];
}

static uint64_t operation_name(void *context, enum side side, uint32_t id)
{
    const struct pairing *pairing = context;
    return key_of_text(span_of(pairing->sides[side].profile->operations.items[id].name));
}

static uint64_t counter_name(void *context, enum side side, uint32_t id)
{
    const struct pairing *pairing = context;
    const struct counter *counter = &pairing->sides[side].profile->counters.items[id];
    return key_with(key_of_text(span_of(counter->name)), counter->group);
}

static uint64_t leaking_line(void *context, enum side side, uint32_t id)
{
    const struct pairing *pairing = context;
    line_id line = pairing->sides[side].profile->leaks.items[id].line;
    return matching_pair_key(&pairing->of[ROW_LINE], side, line);
}

/* Rewriting the line that leaks does not fix the leak. */
static uint64_t leaking_function(void *context, enum side side, uint32_t id)
{
    const struct pairing *pairing = context;
    const struct profile *profile = pairing->sides[side].profile;
    line_id line = profile->leaks.items[id].line;
    if (pairing->line_twins[side][line].line)
        return NO_KEY;
    return matching_pair_key(&pairing->of[ROW_FUNCTION], side,
                             place_of_line(profile, line).function);
}

static void match_everything(struct pairing *pairing)
{
    struct clues clues = clues_new(pairing);
    match_files_by_path(&clues);
    match_functions(&clues);
    match_lines(&clues);
    clues_free(&clues);

    matching_run(&pairing->of[ROW_OPERATION], &(struct pass){ operation_name }, pairing);
    matching_run(&pairing->of[ROW_COUNTER], &(struct pass){ counter_name }, pairing);
    matching_run(&pairing->of[ROW_LEAK], &(struct pass){ leaking_line }, pairing);
    matching_run(&pairing->of[ROW_LEAK], &(struct pass){ leaking_function }, pairing);
}

struct pairing *pairing_new(const struct side_input inputs[SIDE_COUNT], struct error *err)
{
    struct pairing *pairing = xcalloc(1, sizeof *pairing);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (!run_set_init(&pairing->sides[side], &inputs[side], err)) {
            pairing_free(pairing);
            return NULL;
        }
        const struct profile *profile = pairing->sides[side].profile;
        pairing->line_twins[side] = xcalloc(profile->lines.count, sizeof(struct twin));
        pairing->function_twins[side] = xcalloc(profile->functions.count, sizeof(struct twin));
    }
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++)
        pairing->of[kind] = matching_new(count_things(pairing->sides[SIDE_BASE].profile, kind),
                                         count_things(pairing->sides[SIDE_NEW].profile, kind));
    match_everything(pairing);
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++)
        matching_number_rows(&pairing->of[kind]);
    return pairing;
}

void pairing_free(struct pairing *pairing)
{
    if (!pairing)
        return;
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++)
        matching_free(&pairing->of[kind]);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        free(pairing->line_twins[side]);
        free(pairing->function_twins[side]);
        run_set_free(&pairing->sides[side]);
    }
    free(pairing->files_without_text.items);
    free(pairing->files_with_one_text.items);
    free(pairing);
}

static struct place place_of_thing(const struct profile *profile, enum row_kind kind, uint32_t id)
{
    switch (kind) {
    case ROW_FUNCTION:
        return place_of_function(profile, id);
    case ROW_LINE:
        return place_of_line(profile, id);
    case ROW_FILE:
        return (struct place){ id, 0, NO_ID };
    case ROW_LEAK:
        return place_of_line(profile, profile->leaks.items[id].line);
    default:
        return NO_PLACE;
    }
}

static struct twin twin_of_thing(const struct pairing *pairing, enum row_kind kind, enum side side,
                                 uint32_t id)
{
    if (kind == ROW_FUNCTION)
        return pairing->function_twins[side][id];
    if (kind == ROW_LEAK)
        id = pairing->sides[side].profile->leaks.items[id].line;
    return kind == ROW_LINE || kind == ROW_LEAK ? pairing->line_twins[side][id]
                                                : (struct twin){ 0 };
}

struct place paired_place(const struct pairing *pairing, enum row_kind kind, uint32_t row,
                          enum side side)
{
    uint32_t id = paired_id(pairing, kind, row, side);
    if (id != NO_ID)
        return place_of_thing(pairing->sides[side].profile, kind, id);
    enum side other = other_side(side);
    struct twin twin = twin_of_thing(pairing, kind, other, paired_id(pairing, kind, row, other));
    return twin.line ? (struct place){ twin.file, twin.line, NO_ID } : NO_PLACE;
}

const char *paired_name(const struct pairing *pairing, enum row_kind kind, uint32_t row,
                        enum side side)
{
    const struct profile *profile = pairing->sides[side].profile;
    uint32_t id = paired_id(pairing, kind, row, side);
    if (id == NO_ID)
        return paired_place(pairing, kind, row, side).line
                   ? paired_name(pairing, kind, row, other_side(side))
                   : NULL;
    if (kind == ROW_FILE)
        return profile_path(profile, id);
    if (kind == ROW_OPERATION)
        return profile->operations.items[id].name;
    if (kind == ROW_COUNTER)
        return profile->counters.items[id].name;
    return profile_function_name(profile, place_of_thing(profile, kind, id).function);
}

static enum fate fate_of_pair(const struct pairing *pairing, enum row_kind kind, uint32_t row)
{
    const char *old_name = paired_name(pairing, kind, row, SIDE_BASE);
    const char *new_name = paired_name(pairing, kind, row, SIDE_NEW);
    if (kind == ROW_FILE)
        return strcmp(path_base_name(old_name), path_base_name(new_name)) != 0 ? FATE_RENAMED
                                                                               : FATE_SAME;
    if (kind == ROW_FUNCTION && !span_equal(lasting_name(old_name), lasting_name(new_name)))
        return FATE_RENAMED;
    enum side side = leading_side(pairing, kind, row);
    if (twin_of_thing(pairing, kind, side, paired_id(pairing, kind, row, side)).is_edited)
        return FATE_EDITED;
    file_id old_file = paired_place(pairing, kind, row, SIDE_BASE).file;
    file_id new_file = paired_place(pairing, kind, row, SIDE_NEW).file;
    return paired_row(pairing, ROW_FILE, SIDE_NEW, new_file) == old_file ? FATE_SAME : FATE_MOVED;
}

static bool exists(const struct pairing *pairing, enum row_kind kind, uint32_t row, enum side side)
{
    return paired_id(pairing, kind, row, side) != NO_ID ||
           (kind != ROW_LEAK && paired_place(pairing, kind, row, side).line);
}

enum fate paired_fate(const struct pairing *pairing, enum row_kind kind, uint32_t row)
{
    if (!exists(pairing, kind, row, SIDE_BASE))
        return FATE_NEW;
    if (!exists(pairing, kind, row, SIDE_NEW))
        return FATE_GONE;
    return kind == ROW_LEAK ? FATE_SAME : fate_of_pair(pairing, kind, row);
}

const char *fate_name(enum fate fate)
{
    static const char *const names[] = {
        [FATE_NEW] = "new",     [FATE_GONE] = "gone",     [FATE_RENAMED] = "renamed",
        [FATE_MOVED] = "moved", [FATE_EDITED] = "edited",
    };
    return names[fate];
}

struct place place_across(const struct pairing *pairing, enum side side, struct place place)
{
    const struct profile *profile = pairing->sides[side].profile;
    line_id line = profile_find_line(profile, place.file, place.line);
    bool is_function = line == NO_ID && place.function != NO_ID;
    if (line == NO_ID && !is_function)
        return NO_PLACE;
    enum row_kind kind = is_function ? ROW_FUNCTION : ROW_LINE;
    uint32_t row = paired_row(pairing, kind, side, is_function ? place.function : line);
    return paired_place(pairing, kind, row, other_side(side));
}

struct place nearest_place_across(const struct pairing *pairing, enum side side, struct place place)
{
    struct place across = place_across(pairing, side, place);
    if (across.file == NO_ID)
        across = place_across(pairing, side, (struct place){ NO_ID, 0, place.function });
    if (across.file == NO_ID)
        across =
            (struct place){ matching_partner(&pairing->of[ROW_FILE], side, place.file), 0, NO_ID };
    return across;
}
