#include "readers/collapsed/probe.h"

#include "readers/collapsed/syntax.h"

struct tally {
    size_t lines, rows, empty_rows;
    size_t stacks;   /* rows that clearly are */
    size_t recorded; /* rows in a recorder's own spelling, or on the root of the row before */
    struct span last_root;
};

static void count_row(struct tally *tally, struct span stack)
{
    bool is_empty = stack.length == 0;
    bool has_owner = take_owner(&stack, true).recorder != RECORDER_UNKNOWN;
    struct span root = stack, rest;
    bool has_callees = span_split(stack, ';', &root, &rest) && !span_starts_with(rest, " ");
    bool has_line = parse_frame(root).line > 0;
    bool branches = has_callees && !span_contains(root, ": ") && !span_contains(root, "=");
    tally->lines++;
    tally->rows++;
    tally->empty_rows += is_empty;
    tally->recorded +=
        has_owner || (has_line && has_callees) || (branches && span_equal(root, tally->last_root));
    tally->stacks += is_empty || has_owner || has_line || branches;
    tally->last_root = root;
}

static struct tally count_lines(struct span head)
{
    struct tally tally = { 0 };
    for (struct span line; span_next_line(&head, &line);) {
        struct row row;
        if (span_trim(line).length == 0 || is_comment(line))
            continue;
        if (!parse_row(line, &row))
            /* The last line may have been cut, by the look or in the file. */
            tally.lines += head.length > 0 || span_find_byte(line, ';') == NOT_FOUND;
        else if (!reads_as_prose(row.stack) || !is_sentence(row.stack))
            count_row(&tally, row.stack);
    }
    return tally;
}

enum match probe_collapsed(struct span head)
{
    if (span_starts_with(head, "# hotline: metric="))
        return MATCH_SURE;
    struct tally tally = count_lines(head);
    if (tally.stacks * 4 > tally.lines * 3 && tally.empty_rows * 2 < tally.stacks)
        return MATCH_SURE;
    /* A short recording can have more text around it than it has rows. */
    bool is_recorded = tally.recorded > 1 && tally.recorded * 2 > tally.rows;
    return is_recorded || tally.rows * 2 > tally.lines ? MATCH_WEAK : MATCH_NO;
}
