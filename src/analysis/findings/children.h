/* How long a Python program waited for child processes that its profile does not show. */
#ifndef HOTLINE_ANALYSIS_FINDINGS_CHILDREN_H
#define HOTLINE_ANALYSIS_FINDINGS_CHILDREN_H

#include "analysis/findings/digest.h"

/* In percent of the average working thread's time. The wait may be on a lock, a pipe or the child
 * itself, so it is known by the function that it is under. */
double share_waiting_for_children(const struct digest *digest);

#endif
