/* The checks that make a report exit with 1. */
#ifndef HOTLINE_REPORT_GATE_H
#define HOTLINE_REPORT_GATE_H

#include "analysis/findings.h"
#include "base/error.h"

struct gate {
    double limit; /* on the python-cpu share, or NAN */
    bool forbids_leaks;

    /* What gate_judge finds. */
    double python_cpu;   /* NAN when there is no such share */
    string_list reasons; /* empty when the gate passed */
};

/* False when an input cannot answer, which is never a pass. Free the reasons. */
bool gate_judge(struct gate *gate, const struct analysis *const *analyses, size_t count,
                const struct findings *findings, struct error *err);

/* What passed, in a sentence. The caller frees it. */
char *describe_pass(const struct gate *gate);

#endif
