/* Puts cost into buckets. Buckets belong to stacks, not to functions. */
#ifndef HOTLINE_ANALYSIS_CLASSIFY_H
#define HOTLINE_ANALYSIS_CLASSIFY_H

#include "analysis/bucket.h"
#include "analysis/rules.h"
#include "source/sources.h"

/* Where some cost went, and why. */
struct placement {
    enum bucket bucket;
    function_id evidence;    /* the frame that decided it, or NO_ID */
    const char *family;      /* never NULL; lives as long as the rules */
    const struct rule *rule; /* the rule, or the built-in reason, that decided it */
};

struct portion {
    struct placement placement;
    double fraction;
};

enum { MOST_PORTIONS = 4 };

struct classification;

/* `is_mine` has a flag for each function. All the arguments outlive the result. */
struct classification *classification_new(const struct profile *profile, const struct rules *rules,
                                          struct sources *sources, const bool *is_mine);
void classification_free(struct classification *classification);

enum scheme classification_scheme(const struct classification *classification);

/* Whether a thread only waited while others worked, and so is left out of the verdict. */
bool thread_is_parked(const struct classification *classification, thread_id thread);

struct placement classify_sample(const struct classification *classification, uint32_t sample);

/* Divides a frame's self cost, in a profile without stacks. The fractions add up to 1. */
size_t classify_frame(const struct classification *classification, frame_id frame, metric_id metric,
                      struct portion portions[MOST_PORTIONS]);

/* One sentence that gives the rule and the frame that it matched. The caller frees it. */
char *explain_placement(const struct classification *classification, struct placement placement);

#endif
