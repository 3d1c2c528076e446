#include "analysis/classify/reasons.h"

#include "analysis/classify/classification.h"
#include "base/path.h"

const struct rule reasons[REASON_COUNT] = {
    [REASON_BYTECODE] = { BUCKET_PYTHON_CPU, STRENGTH_NONE, "python",
                          "Python code, with no sign of a native call or a wait" },
    [REASON_NO_STACK] = { BUCKET_NATIVE_HOLD, STRENGTH_NONE, "runtime",
                          "No Python code was running, as at start-up and exit" },
    [REASON_NO_RULE] = { BUCKET_NATIVE_UNKNOWN, STRENGTH_UNKNOWN, "other",
                         "Native code that no rule names" },
    [REASON_NO_NAME] = { BUCKET_NATIVE_UNKNOWN, STRENGTH_NONE, "unnamed",
                         "Code that the profiler could not name" },
    [REASON_KERNEL_WORK] = { BUCKET_NATIVE_UNKNOWN, STRENGTH_NONE, "kernel",
                             "The kernel, working for code that the stack does not show" },
    [REASON_OWN_WAIT] = { BUCKET_IO_WAIT, STRENGTH_FULL, "lock",
                          "A library waits on a condition of its own, and not for the GIL" },
    [REASON_LIKELY_CALLER] = { BUCKET_NATIVE_RELEASE, STRENGTH_FULL, "other",
                               "The stack is cut off, so this is taken to serve the busiest "
                               "library" },
    [REASON_BRIEF_CALLS] = { BUCKET_NATIVE_HOLD, STRENGTH_FULL, "other",
                             "Its calls are too brief to block or to let another thread run" },
    [REASON_IMPORT_STATEMENT] = { BUCKET_IMPORT, STRENGTH_FULL, "import",
                                  "The line is an import statement" },
    [REASON_IMPORT_CALLERS] = { BUCKET_IMPORT, STRENGTH_FULL, "import",
                                "Its callers lead back to an import" },
    [REASON_IMPORT_ESTIMATE] = { BUCKET_IMPORT, STRENGTH_FULL, "import",
                                 "The profile lists no callers, so the time of its imports is "
                                 "spread over the functions that could have run in them" },

    [REASON_MEASURED_GIL_WAIT] = { BUCKET_GIL_WAIT, STRENGTH_FULL, "gil",
                                   "The profiler saw the thread waiting for the GIL" },
    [REASON_MEASURED_RELEASE] = { BUCKET_NATIVE_RELEASE, STRENGTH_FULL, "measured",
                                  "The profiler saw the thread running without the GIL" },
    [REASON_MEASURED_HOLD] = { BUCKET_NATIVE_HOLD, STRENGTH_FULL, "measured",
                               "The profiler saw this call keep the GIL, as it may for small "
                               "inputs" },
    [REASON_MEASURED_IDLE] = { BUCKET_IO_WAIT, STRENGTH_FULL, "blocked",
                               "The profiler saw the thread off the CPU" },
    [REASON_PYTHON_PART] = { BUCKET_PYTHON_CPU, STRENGTH_FULL, "python",
                             "The profiler counted it as Python" },
    [REASON_NATIVE_PART] = { BUCKET_NATIVE_UNKNOWN, STRENGTH_FULL, "other",
                             "The profiler counted it as native, and the line shows no known "
                             "call" },
    [REASON_SYSTEM_PART] = { BUCKET_IO_WAIT, STRENGTH_FULL, "system",
                             "The profiler counted it as system time: waits, I/O and page faults" },

    [REASON_APPLICATION] = { BUCKET_APPLICATION, STRENGTH_FULL, "application",
                             "Not in any library or runtime" },
    [REASON_SHARED_LIBRARY] = { BUCKET_LIBRARY, STRENGTH_FULL, "other", "In a shared library" },
    [REASON_INSTALLED] = { BUCKET_LIBRARY, STRENGTH_FULL, "other",
                           "Its file is not the program's own" },
    [REASON_KERNEL] = { BUCKET_KERNEL, STRENGTH_FULL, "kernel", "In the operating system" },
    [REASON_NO_CODE] = { BUCKET_RUNTIME, STRENGTH_FULL, "runtime",
                         "None of the program's code was running" },
    [REASON_OFF_CPU] = { BUCKET_WAITING, STRENGTH_FULL, "blocked",
                         "The profiler saw the thread off the CPU" },

    [REASON_GPU_KERNEL] = { BUCKET_GPU_KERNELS, STRENGTH_FULL, "other", "A kernel on the device" },
    [REASON_GPU_COPY] = { BUCKET_GPU_COPIES, STRENGTH_FULL, "other", "A copy on the device" },
    [REASON_GPU_CALL] = { BUCKET_HOST, STRENGTH_FULL, "driver", "A call to the GPU's driver" },
    [REASON_OPERATOR] = { BUCKET_HOST, STRENGTH_FULL, "operators",
                          "An operator's own work on the CPU" },
    [REASON_HOST] = { BUCKET_HOST, STRENGTH_FULL, "program", "The program's work on the CPU" },
    [REASON_NO_SCHEME] = { NO_BUCKET, STRENGTH_NONE, "none", "This profile has no buckets" },
};

static void add_frame(struct buffer *out, const struct profile *profile, function_id id)
{
    const struct function *function = &profile->functions.items[id];
    const char *path = function->module ? function->module : profile_path(profile, function->file);
    buffer_printf(out, "%.*s", SPAN_QUOTED(span_of(function->name)));
    if (path)
        buffer_printf(out, " (%.*s)", SPAN_QUOTED(span_of(path_base_name(path))));
}

static void add_rule(struct buffer *out, const struct rule *rule)
{
    buffer_printf(out, " matches the %s rule for %s at %s:%ld", rule_kind_names[rule->kind],
                  rule->family, rule->file, rule->line);
}

char *explain_placement(const struct classification *classification, struct placement placement)
{
    const struct rule *rule = placement.rule;
    struct buffer out = { 0 };
    if (rule->reason)
        buffer_printf(&out, "%s%s", rule->reason, placement.evidence == NO_ID ? "" : ": ");
    else if (rule->kind == RULE_CALL)
        buffer_add_text(&out, placement.evidence == NO_ID ? "A call on the line" : "A call in ");
    if (placement.evidence != NO_ID)
        add_frame(&out, classification->profile, placement.evidence);
    if (!rule->reason)
        add_rule(&out, rule);
    buffer_add_byte(&out, '.');
    return buffer_release(&out);
}
