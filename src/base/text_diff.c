/* A patience diff: lines that occur once on each side anchor it, which keeps blank lines and
 * braces from tying unrelated code together. Stretches without such lines get a plain LCS. */
#include "base/text_diff.h"

#include <stdlib.h>

#include "base/string_pool.h"

enum { LCS_CELL_LIMIT = 1 << 22, BASE_BUDGET = 1 << 24, BUDGET_PER_LINE = 32 };

struct stretch {
    uint32_t old_start, old_end, new_start, new_end;
};

struct occurrences {
    uint32_t in_old, in_new, new_index;
};

struct anchor {
    uint32_t old_index, new_index;
    uint32_t previous; /* in the longest rising chain that ends here */
};

typedef ARRAY(struct anchor) anchor_list;

struct aligner {
    uint32_t *old_text, *new_text; /* equal lines have equal numbers */
    uint32_t *partners;
    struct occurrences *occurrences; /* by number; all zero between uses */
    ARRAY(struct stretch) pending;
    size_t budget;
};

static uint32_t *number_lines(struct string_pool *pool, const struct span *lines, size_t count)
{
    uint32_t *numbers = ids_new(count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = string_pool_intern(pool, lines[i]);
    return numbers;
}

static bool spend(struct aligner *aligner, size_t work)
{
    if (work > aligner->budget)
        return false;
    aligner->budget -= work;
    return true;
}

static bool has_both_sides(struct stretch part)
{
    return part.old_start < part.old_end && part.new_start < part.new_end;
}

static void pair_equal_ends(struct aligner *aligner, struct stretch *part)
{
    const uint32_t *old_text = aligner->old_text, *new_text = aligner->new_text;
    while (has_both_sides(*part) && old_text[part->old_start] == new_text[part->new_start])
        aligner->partners[part->old_start++] = part->new_start++;
    while (has_both_sides(*part) && old_text[part->old_end - 1] == new_text[part->new_end - 1])
        aligner->partners[--part->old_end] = --part->new_end;
}

static anchor_list find_unique_lines(struct aligner *aligner, struct stretch part)
{
    struct occurrences *seen = aligner->occurrences;
    for (uint32_t i = part.old_start; i < part.old_end; i++)
        seen[aligner->old_text[i]].in_old++;
    for (uint32_t i = part.new_start; i < part.new_end; i++) {
        seen[aligner->new_text[i]].in_new++;
        seen[aligner->new_text[i]].new_index = i;
    }

    anchor_list anchors = { 0 };
    for (uint32_t i = part.old_start; i < part.old_end; i++) {
        struct occurrences *line = &seen[aligner->old_text[i]];
        if (line->in_old == 1 && line->in_new == 1)
            ARRAY_PUSH(anchors, (struct anchor){ i, line->new_index, NO_ID });
        *line = (struct occurrences){ 0 };
    }
    for (uint32_t i = part.new_start; i < part.new_end; i++)
        seen[aligner->new_text[i]] = (struct occurrences){ 0 };
    return anchors;
}

/* Links the anchors, and gives the last of the longest chain that rises on both sides. */
static uint32_t chain_anchors(anchor_list *anchors)
{
    uint32_t *chain_ends = ids_new(anchors->count);
    size_t longest = 0;
    for (uint32_t i = 0; i < anchors->count; i++) {
        size_t low = 0, high = longest;
        while (low < high) {
            size_t middle = (low + high) / 2;
            if (anchors->items[chain_ends[middle]].new_index < anchors->items[i].new_index)
                low = middle + 1;
            else
                high = middle;
        }
        anchors->items[i].previous = low ? chain_ends[low - 1] : NO_ID;
        chain_ends[low] = i;
        longest += low == longest;
    }
    uint32_t last = longest ? chain_ends[longest - 1] : NO_ID;
    free(chain_ends);
    return last;
}

static void split_at_anchors(struct aligner *aligner, struct stretch part, anchor_list *anchors)
{
    for (uint32_t i = chain_anchors(anchors); i != NO_ID; i = anchors->items[i].previous) {
        struct anchor anchor = anchors->items[i];
        struct stretch after = { anchor.old_index + 1, part.old_end, anchor.new_index + 1,
                                 part.new_end };
        if (has_both_sides(after))
            ARRAY_PUSH(aligner->pending, after);
        aligner->partners[anchor.old_index] = anchor.new_index;
        part.old_end = anchor.old_index;
        part.new_end = anchor.new_index;
    }
    ARRAY_PUSH(aligner->pending, part);
}

static void pair_common_subsequence(struct aligner *aligner, struct stretch part)
{
    const uint32_t *old_text = aligner->old_text + part.old_start;
    const uint32_t *new_text = aligner->new_text + part.new_start;
    size_t rows = part.old_end - part.old_start, columns = part.new_end - part.new_start;
    if (rows > LCS_CELL_LIMIT / columns || !spend(aligner, rows * columns))
        return;

    size_t width = columns + 1;
    uint16_t *lengths = xcalloc((rows + 1) * width, sizeof *lengths);
    for (size_t row = rows; row-- > 0;) {
        for (size_t column = columns; column-- > 0;) {
            uint16_t *cell = &lengths[row * width + column];
            if (old_text[row] == new_text[column])
                *cell = cell[width + 1] + 1;
            else
                *cell = cell[width] > cell[1] ? cell[width] : cell[1];
        }
    }
    for (uint32_t row = 0, column = 0; row < rows && column < columns;) {
        const uint16_t *cell = &lengths[row * width + column];
        if (old_text[row] == new_text[column])
            aligner->partners[part.old_start + row++] = part.new_start + column++;
        else if (cell[width] >= cell[1])
            row++;
        else
            column++;
    }
    free(lengths);
}

static void align_stretch(struct aligner *aligner, struct stretch part)
{
    pair_equal_ends(aligner, &part);
    size_t size = (size_t)(part.old_end - part.old_start) + (part.new_end - part.new_start);
    if (!has_both_sides(part) || !spend(aligner, size))
        return;
    anchor_list anchors = find_unique_lines(aligner, part);
    if (anchors.count)
        split_at_anchors(aligner, part, &anchors);
    else
        pair_common_subsequence(aligner, part);
    free(anchors.items);
}

uint32_t *align_lines(const struct span *old_lines, size_t old_count, const struct span *new_lines,
                      size_t new_count)
{
    struct string_pool pool = { 0 };
    struct aligner aligner = {
        .partners = ids_new(old_count),
        .budget = BASE_BUDGET + BUDGET_PER_LINE * (old_count + new_count),
    };
    aligner.old_text = number_lines(&pool, old_lines, old_count);
    aligner.new_text = number_lines(&pool, new_lines, new_count);
    aligner.occurrences = xcalloc(pool.strings.count, sizeof *aligner.occurrences);
    string_pool_free(&pool);

    ARRAY_PUSH(aligner.pending, (struct stretch){ 0, (uint32_t)old_count, 0, (uint32_t)new_count });
    while (aligner.pending.count)
        align_stretch(&aligner, aligner.pending.items[--aligner.pending.count]);

    free(aligner.old_text);
    free(aligner.new_text);
    free(aligner.occurrences);
    free(aligner.pending.items);
    return aligner.partners;
}
