/* The checks that make a comparison exit with 1. */
#ifndef HOTLINE_COMPARE_GATES_H
#define HOTLINE_COMPARE_GATES_H

#include "compare/comparison.h"

struct diff_gate {
    double slower_limit, memory_limit; /* percent, or NAN */
    string_list reasons;               /* what judge_gates finds; empty when they passed */
    double unproven_growth; /* of the total, in percent: over the limit, yet within noise; or 0 */
};

/* Follows the comparison's threads and code, and chooses its own metrics. False when the runs
 * cannot answer, which is never a pass. Free the reasons. */
bool judge_gates(struct diff_gate *gate, const struct comparison *comparison, struct error *err);

/* What passed, in a sentence. The caller frees it. */
char *describe_passed_gates(const struct diff_gate *gate);

#endif
