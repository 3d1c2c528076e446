/* The nodes of a top-down tree whose function matches a pattern. */
#ifndef HOTLINE_CALLS_MATCHES_H
#define HOTLINE_CALLS_MATCHES_H

#include "base/regex.h"
#include "calls/tree.h"

enum { IS_MATCH = 1, UNDER_MATCH = 2, ABOVE_MATCH = 4 };

/* A zeroed one stands for no pattern. */
struct matches {
    uint8_t *marks; /* for each node */
    id_list nodes;
    double totals[SIDE_COUNT]; /* a match under another counts once */
};

/* `filter` may be NULL. */
struct matches find_matches(const struct call_tree *tree, struct regex *filter);
void matches_free(struct matches *matches);

/* Goes round from larger to smaller, starting anew unless `from` is a match. NO_ID for none. */
node_id next_match(const struct matches *matches, const struct call_tree *tree, node_id from,
                   bool forward);

static inline bool is_match(const struct matches *matches, node_id node)
{
    return matches->marks && matches->marks[node] & IS_MATCH;
}

#endif
