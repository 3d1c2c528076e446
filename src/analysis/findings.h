/* What hotline concludes from one or more runs: a verdict, advice and caveats. */
#ifndef HOTLINE_ANALYSIS_FINDINGS_H
#define HOTLINE_ANALYSIS_FINDINGS_H

#include "analysis/analysis.h"

enum confidence { CONFIDENCE_LOW, CONFIDENCE_MEDIUM, CONFIDENCE_HIGH };

struct verdict {
    const char *id;    /* "gil-bound"; NULL for a profile that gets no verdict */
    const char *title; /* "GIL-BOUND"; for any other profile, a heading of its own */
    char *figure;      /* "77% holds the GIL": short enough to follow the title on one line */
    char *meaning;     /* "Threads will not speed this up." */
    enum confidence confidence;
    enum bucket bucket; /* that it is most about, or NO_BUCKET */
};

enum evidence {
    EVIDENCE_NONE,
    EVIDENCE_PLACE,
    EVIDENCE_BUCKET,
    EVIDENCE_OPERATION,
    EVIDENCE_COUNTER
};

struct advice {
    const char *id;
    double impact; /* percent of the run; NAN for a remark, such as a leak */
    enum confidence confidence;
    char *action; /* a short imperative */
    char *why;    /* the figures behind it */

    enum evidence evidence; /* which of the following best shows it */
    size_t input;           /* the analysis that they refer to */
    struct place place;
    enum bucket bucket;
    uint32_t row; /* of an operation or a counter */
};

struct findings {
    enum scheme scheme;
    double shares[BUCKET_COUNT]; /* the mean over the inputs of that scheme, in percent */
    struct verdict verdict;
    ARRAY(struct advice) advice; /* by rank */
};

/* Follows each analysis's choice of threads, and none of its other choices. */
struct findings *findings_new(const struct analysis *const *analyses, size_t count);
void findings_free(struct findings *findings);

const char *confidence_name(enum confidence confidence);

/* What to keep in mind when reading this run's figures, the reader's own caveats included. */
string_list list_caveats(const struct analysis *analysis);

/* Whether the recording names the native code that ran. */
bool has_native_frames(const struct profile *profile);

#endif
