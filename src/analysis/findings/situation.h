/* The inputs that one verdict covers, and the findings that are being drawn from them. */
#ifndef HOTLINE_ANALYSIS_FINDINGS_SITUATION_H
#define HOTLINE_ANALYSIS_FINDINGS_SITUATION_H

#include "analysis/findings/doubts.h"

struct situation {
    ARRAY(struct digest) digests; /* at least one, all of one scheme */
    doubt_list doubts;
    struct findings *findings;
};

/* The mean over the inputs, in percent. */
double mean_share(const struct situation *situation, struct part part);

/* The input in which the part is largest. */
const struct digest *clearest_input(const struct situation *situation, struct part part);

/* The largest of those buckets. */
enum bucket main_bucket(const struct situation *situation, unsigned among);

bool has_doubt(const struct situation *situation, enum doubt_kind kind);

/* Adds an item without words or evidence. The pointer is valid until the next is added. */
struct advice *advise(struct situation *situation, const struct digest *digest, const char *id,
                      double impact, enum confidence confidence);
void point_at_place(struct advice *advice, struct place place);
void point_at_row(struct advice *advice, enum evidence evidence, size_t row);

/* Each of these adds one kind of conclusion. */
void judge_python(struct situation *situation);
void advise_on_python(struct situation *situation);
void advise_on_worst_doubt(struct situation *situation);
void judge_without_gil(struct situation *situation);
void judge_gpu(struct situation *situation);
void advise_on_gpu(struct situation *situation, const struct digest *digest);
void judge_operations(struct situation *situation);
void advise_on_operations(struct situation *situation, const struct digest *digest);
void judge_counters(struct situation *situation);
void advise_on_counters(struct situation *situation, const struct digest *digest);
void remark_on_run(struct situation *situation, const struct digest *digest);

#endif
