#include "readers/collapsed/probe.h"

#include "readers/collapsed/syntax.h"

static bool is_clearly_a_stack(struct span stack)
{
    if (stack.length == 0 || take_owner(&stack, true).recorder != RECORDER_UNKNOWN)
        return true;
    struct span root = stack, rest;
    bool has_callees = span_split(stack, ';', &root, &rest);
    return parse_frame(root).line > 0 ||
           (has_callees && !span_starts_with(rest, " ") && !span_contains(root, ": ") &&
            span_find_byte(root, '=') == NOT_FOUND);
}

enum match probe_collapsed(struct span head)
{
    if (span_starts_with(head, "# hotline: metric="))
        return MATCH_SURE;
    size_t lines = 0, rows = 0, stacks = 0, empty_rows = 0;
    for (struct span line; span_next_line(&head, &line);) {
        struct row row;
        if (span_trim(line).length == 0 || is_comment(line))
            continue;
        if (!parse_row(line, &row)) {
            /* The last line may have been cut, by the look or in the file. */
            lines += head.length > 0 || span_find_byte(line, ';') == NOT_FOUND;
            continue;
        }
        if (reads_as_prose(row.stack) && is_sentence(row.stack))
            continue;
        lines++;
        rows++;
        stacks += is_clearly_a_stack(row.stack);
        empty_rows += row.stack.length == 0;
    }
    if (rows * 2 <= lines)
        return MATCH_NO;
    return stacks * 4 > lines * 3 && empty_rows * 2 < stacks ? MATCH_SURE : MATCH_WEAK;
}
