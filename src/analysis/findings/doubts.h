/* The ways in which a recording of Python may fail to show the truth. */
#ifndef HOTLINE_ANALYSIS_FINDINGS_DOUBTS_H
#define HOTLINE_ANALYSIS_FINDINGS_DOUBTS_H

#include "analysis/findings.h"
#include "analysis/findings/digest.h"

enum doubt_kind {
    DOUBT_FEW_SAMPLES,
    DOUBT_UNSEEN_CHILDREN,
    DOUBT_UNSEEN_WORKERS,
    DOUBT_UNSEEN_CALLEES,
    DOUBT_BUSY_GPU,
    DOUBT_MUCH_UNKNOWN,
    DOUBT_MUCH_UNLISTED,
    DOUBT_NO_WAITS,
    DOUBT_NO_NATIVE_FRAMES,
    DOUBT_HIDDEN_ARRAY_WORK,
    DOUBT_CALL_SIZE_UNKNOWN,
    DOUBT_COUNT
};

struct doubt {
    enum doubt_kind kind;
    size_t input;
    unsigned buckets;        /* whose advice it weakens; the verdict always suffers */
    enum confidence ceiling; /* the most that can still be claimed */
    char *cause;             /* a sentence */
    char *remedy;            /* another, which ends in a command */
};

typedef ARRAY(struct doubt) doubt_list;

void add_doubts(doubt_list *doubts, const struct digest *digest);
void doubts_free(doubt_list *doubts);

/* Whether the recorder saw who held the GIL, so that nothing need be inferred. */
bool has_measured_gil(const struct profile *profile);

#endif
