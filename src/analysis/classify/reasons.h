/* The grounds for a placement that are code, and not a rule in a file. */
#ifndef HOTLINE_ANALYSIS_CLASSIFY_REASONS_H
#define HOTLINE_ANALYSIS_CLASSIFY_REASONS_H

#include "analysis/classify.h"
#include "analysis/classify/rule.h"

enum reason {
    REASON_BYTECODE,
    REASON_NO_STACK,
    REASON_NO_RULE,
    REASON_NO_NAME,
    REASON_KERNEL_WORK,
    REASON_OWN_WAIT,
    REASON_LIKELY_CALLER,
    REASON_BRIEF_CALLS,
    REASON_IMPORT_STATEMENT,
    REASON_IMPORT_CALLERS,
    REASON_IMPORT_ESTIMATE,

    REASON_MEASURED_GIL_WAIT,
    REASON_MEASURED_RELEASE,
    REASON_MEASURED_HOLD,
    REASON_MEASURED_IDLE,
    REASON_PYTHON_PART,
    REASON_NATIVE_PART,
    REASON_SYSTEM_PART,

    REASON_APPLICATION,
    REASON_SHARED_LIBRARY,
    REASON_INSTALLED,
    REASON_KERNEL,
    REASON_NO_CODE,
    REASON_OFF_CPU,

    REASON_GPU_KERNEL,
    REASON_GPU_COPY,
    REASON_GPU_CALL,
    REASON_OPERATOR,
    REASON_HOST,
    REASON_NO_SCHEME,
    REASON_COUNT
};

extern const struct rule reasons[REASON_COUNT];

static inline struct placement placement_by(const struct rule *rule, function_id evidence)
{
    return (struct placement){ rule->bucket, evidence, rule->family, rule };
}

/* For a reason that moves cost to another bucket, and keeps its family. */
static inline struct placement placement_in_family(enum reason reason, const char *family,
                                                   function_id evidence)
{
    return (struct placement){ reasons[reason].bucket, evidence, family, &reasons[reason] };
}

#endif
