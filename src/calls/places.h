/* From a top-down tree to lines of source, and back. Places are on a key's leading side. */
#ifndef HOTLINE_CALLS_PLACES_H
#define HOTLINE_CALLS_PLACES_H

#include "calls/tree.h"

/* The function's hottest line, wherever it was called from. */
struct place place_of_key(const struct call_subject *subject, call_key key);

/* Its hottest line on that path. */
struct place place_of_node(const struct call_tree *tree, node_id node);

/* The caller's line that spends most on calling the callee. Without stacks, it is the first line
 * of the caller's source that seems to make the call. */
struct place place_of_call(const struct call_tree *tree, call_key caller, call_key callee);

/* The function's largest node, or the one that spends most on `place` if that is one of its lines.
 * NO_ID when the tree does not show it. This place is on the given side. */
node_id find_node(const struct call_tree *tree, call_key key, enum side side, struct place place);

#endif
