#include "ui/compare/facing.h"

#include <stdlib.h>

#include "compare/texts.h"

struct layout_progress {
    struct facing *facing;
    size_t next[SIDE_COUNT]; /* in each code's numbers */
    uint32_t last_pair[SIDE_COUNT];
};

static bool has_code(const struct facing *facing, enum side side)
{
    return facing->codes[side].analysis != NULL;
}

static bool has_both_texts(const struct facing *facing)
{
    return facing->shows_text[SIDE_BASE] && facing->shows_text[SIDE_NEW];
}

static void keep_lines_with_figures(struct code *code)
{
    size_t kept = 0;
    for (size_t i = 0; i < code->numbers.count; i++) {
        uint32_t number = code->numbers.items[i];
        if (code_line(code, number) != NO_ID || code_function(code, number) != NO_ID)
            code->numbers.items[kept++] = number;
    }
    code->numbers.count = kept;
}

/* The base run's figures go on no text that may be another version's. */
static void load_side(struct facing *facing, enum side side, file_id file)
{
    if (file == NO_ID)
        return;
    struct code *code = &facing->codes[side];
    code_load(code, facing->comparison->analyses[side], file);
    facing->shows_text[side] = side == SIDE_NEW
                                   ? code->source->lines.count > 0
                                   : trusted_text(facing->comparison->pairing, side, file) != NULL;
    if (!facing->shows_text[side])
        keep_lines_with_figures(code);
}

static uint32_t take_below(struct layout_progress *progress, enum side side, uint64_t end)
{
    const id_list *numbers = &progress->facing->codes[side].numbers;
    size_t *next = &progress->next[side];
    return *next < numbers->count && numbers->items[*next] < end ? numbers->items[(*next)++] : 0;
}

static void add_new_lines(struct layout_progress *progress, uint64_t end)
{
    for (uint32_t now; (now = take_below(progress, SIDE_NEW, end));)
        ARRAY_PUSH(progress->facing->rows,
                   (struct facing_row){ { 0, now }, has_both_texts(progress->facing) });
}

/* Lays out the lines above these two, which face nothing unless they replace each other. */
static void add_unpaired(struct layout_progress *progress, uint64_t base_end, uint64_t new_end)
{
    struct facing *facing = progress->facing;
    bool is_edit = has_both_texts(facing), are_abreast = is_edit && !facing->is_one_column;
    for (uint32_t base; (base = take_below(progress, SIDE_BASE, base_end));) {
        /* Without a diff, a line goes as far below the last pair as it was. */
        uint64_t likely =
            (uint64_t)progress->last_pair[SIDE_NEW] + base - progress->last_pair[SIDE_BASE];
        if (!is_edit)
            add_new_lines(progress, likely < new_end ? likely : new_end);
        uint32_t now = are_abreast ? take_below(progress, SIDE_NEW, new_end) : 0;
        ARRAY_PUSH(facing->rows, (struct facing_row){ { base, now }, is_edit });
    }
    add_new_lines(progress, new_end);
}

static bool is_still_to_come(const struct layout_progress *progress, enum side side,
                             uint32_t number)
{
    const struct code *code = &progress->facing->codes[side];
    size_t index = code_index_of(code, number);
    return index >= progress->next[side] && index < code->numbers.count &&
           code->numbers.items[index] == number;
}

/* Does nothing for a pair that would cross an earlier one. */
static void add_pair(struct layout_progress *progress, uint32_t base, uint32_t now)
{
    if (!is_still_to_come(progress, SIDE_BASE, base) || !is_still_to_come(progress, SIDE_NEW, now))
        return;
    add_unpaired(progress, base, now);
    progress->next[SIDE_BASE]++;
    progress->next[SIDE_NEW]++;
    progress->last_pair[SIDE_BASE] = base;
    progress->last_pair[SIDE_NEW] = now;
    ARRAY_PUSH(progress->facing->rows, (struct facing_row){ { base, now } });
}

/* The lines after `above` and up to `last`, of each side. */
static void add_diff(struct layout_progress *progress, const size_t above[SIDE_COUNT],
                     const size_t last[SIDE_COUNT])
{
    struct excerpt texts[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++)
        texts[side] =
            (struct excerpt){ progress->facing->codes[side].source->lines.items + above[side],
                              last[side] - above[side] };
    struct matching lines = diff_texts(texts);
    for (uint32_t i = 0; i < texts[SIDE_BASE].count; i++)
        if (lines.partners[SIDE_BASE][i] != NO_ID)
            add_pair(progress, (uint32_t)above[SIDE_BASE] + i + 1,
                     (uint32_t)above[SIDE_NEW] + lines.partners[SIDE_BASE][i] + 1);
    matching_free(&lines);
}

static void face_texts(struct layout_progress *progress, const struct place anchors[SIDE_COUNT])
{
    const struct code *codes = progress->facing->codes;
    size_t cuts[SIDE_COUNT], ends[SIDE_COUNT];
    bool is_anchored = true;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        ends[side] = codes[side].source->lines.count;
        is_anchored &= anchors[side].line > 0 && anchors[side].line <= ends[side];
    }
    for (enum side side = 0; side < SIDE_COUNT; side++)
        cuts[side] = is_anchored ? anchors[side].line - 1 : 0;
    add_diff(progress, (const size_t[SIDE_COUNT]){ 0 }, cuts);
    add_diff(progress, cuts, ends);
}

static void face_figures(struct layout_progress *progress, const struct place anchors[SIDE_COUNT])
{
    const struct facing *facing = progress->facing;
    const struct code *base = &facing->codes[SIDE_BASE];
    for (size_t i = 0; i < base->numbers.count; i++) {
        uint32_t number = base->numbers.items[i];
        struct place now =
            place_across(facing->comparison->pairing, SIDE_BASE,
                         (struct place){ base->file, number, code_function(base, number) });
        bool crosses_anchor = anchors[SIDE_NEW].line && number < anchors[SIDE_BASE].line &&
                              now.line >= anchors[SIDE_NEW].line;
        if (now.file == facing->codes[SIDE_NEW].file && !crosses_anchor)
            add_pair(progress, number, now.line);
    }
}

/* A line that is gone has no twin, but its function may have. */
static void find_anchors(const struct pairing *pairing, enum side side, struct place place,
                         struct place anchors[SIDE_COUNT])
{
    enum side other = other_side(side);
    anchors[side] = place;
    anchors[other] = place_across(pairing, side, place);
    if (anchors[other].file != NO_ID)
        return;
    struct place start = place_of_function(pairing->sides[side].profile, place.function);
    struct place across = start.file == place.file ? place_across(pairing, side, start) : NO_PLACE;
    anchors[side].line = across.file == NO_ID ? 0 : start.line;
    anchors[other] = across;
    if (across.file == NO_ID)
        anchors[other].file = matching_partner(&pairing->of[ROW_FILE], side, place.file);
}

size_t facing_load(struct facing *facing, const struct comparison *comparison, enum side side,
                   struct place place, bool is_one_column)
{
    facing_free(facing);
    *facing = (struct facing){ comparison, .is_one_column = is_one_column };
    struct place anchors[SIDE_COUNT];
    find_anchors(comparison->pairing, side, place, anchors);
    load_side(facing, SIDE_BASE, anchors[SIDE_BASE].file);
    load_side(facing, SIDE_NEW, anchors[SIDE_NEW].file);

    struct layout_progress progress = { facing };
    if (has_both_texts(facing))
        face_texts(&progress, anchors);
    else if (has_code(facing, SIDE_BASE) && has_code(facing, SIDE_NEW))
        face_figures(&progress, anchors);
    add_unpaired(&progress, UINT64_MAX, UINT64_MAX);

    size_t row = 0;
    while (row + 1 < facing->rows.count && facing->rows.items[row].numbers[side] < place.line)
        row++;
    return row;
}

void facing_free(struct facing *facing)
{
    code_free(&facing->codes[SIDE_BASE]);
    code_free(&facing->codes[SIDE_NEW]);
    free(facing->rows.items);
    *facing = (struct facing){ 0 };
}

struct place facing_place(const struct facing *facing, size_t row, enum side side)
{
    uint32_t number = row < facing->rows.count ? facing->rows.items[row].numbers[side] : 0;
    const struct code *code = &facing->codes[side];
    return number ? (struct place){ code->file, number, code_function(code, number) } : NO_PLACE;
}

struct row_ref facing_subject(const struct facing *facing, size_t row, enum side side)
{
    struct place place = facing_place(facing, row, side);
    line_id line = place.line ? code_line(&facing->codes[side], place.line) : NO_ID;
    enum row_kind kind = line == NO_ID ? ROW_FUNCTION : ROW_LINE;
    return (struct row_ref){ kind, paired_row(facing->comparison->pairing, kind, side,
                                              line == NO_ID ? place.function : line) };
}

const char *facing_warning(const struct facing *facing, enum side side)
{
    if (!has_code(facing, side))
        return NULL;
    const struct source *source = facing->codes[side].source;
    if (side == SIDE_NEW || facing->shows_text[side])
        return source->warning;
    if (source->origin == SOURCE_MISSING && !facing->shows_text[SIDE_NEW])
        return has_code(facing, SIDE_NEW) ? NULL : source->warning;
    return "Base lines are placed by guess: name their source with --base-source or --base-rev.";
}

enum side facing_leading_side(const struct facing *facing, size_t row)
{
    return facing_subject(facing, row, SIDE_NEW).row == NO_ID ? SIDE_BASE : SIDE_NEW;
}
