/* One recording, in any format. It owns its memory and is read-only once built.
 *
 * Tables refer to each other by index; NO_ID means none, and NAN means not measured. Any table may
 * be empty. Strings are interned, so within a profile equal text is one pointer. */
#ifndef HOTLINE_MODEL_PROFILE_H
#define HOTLINE_MODEL_PROFILE_H

#include "base/string_pool.h"
#include "model/metric.h"

typedef uint32_t file_id, function_id, line_id, frame_id, stack_id, thread_id, metric_id;

enum { STACK_DEPTH_LIMIT = 100000, METRIC_LIMIT = 64 };

struct embedded_line {
    uint32_t number;
    const char *text;
};

struct file {
    const char *path;                   /* as recorded */
    ARRAY(struct embedded_line) source; /* in order, perhaps with gaps */
    struct id_table line_index; /* by number; one table for all files would miss the cache */
};

enum function_kind {
    FUNCTION_PYTHON,
    FUNCTION_BUILTIN,  /* C code as Python names it: <built-in method time.sleep> */
    FUNCTION_NATIVE,   /* a C, C++ or Rust symbol, or a bare address */
    FUNCTION_KERNEL,   /* of the operating system */
    FUNCTION_OTHER,    /* of another language, or a span of a trace */
    FUNCTION_MARKER,   /* made up by the profiler: <GC>, <native>, (idle), [await] */
    FUNCTION_OPERATOR, /* of a tensor library: aten::mm */
    FUNCTION_GPU_CALL, /* on the host: cudaLaunchKernel */
    FUNCTION_GPU_KERNEL,
    FUNCTION_GPU_COPY,
};

struct function {
    const char *name;
    const char *module; /* the binary that holds it, or NULL; py-spy gives that as the file */
    file_id file;
    uint32_t first_line; /* 0 when unknown */
    enum function_kind kind;
};

struct line {
    file_id file;
    uint32_t number;
    frame_id frame; /* the first one seen here */
};

/* A function while it runs one line. Either may be unknown. */
struct frame {
    function_id function;
    line_id line;
};

/* A node of the prefix tree that all threads share. A parent comes before its children. */
struct stack {
    stack_id parent;
    frame_id frame;
};

/* What the recorder measured the thread to be doing, if it did. */
enum thread_state {
    STATE_UNKNOWN,
    STATE_RUNNING, /* on a CPU, with or without the GIL */
    STATE_HOLDS_GIL,
    STATE_RUNS_WITHOUT_GIL,
    STATE_WAITS_FOR_GIL,
    STATE_OFF_CPU,
};

struct sample {
    stack_id stack; /* NO_ID for cost that is on no function */
    thread_id thread;
    enum thread_state state;
};

struct thread {
    const char *name;    /* unique in the profile */
    const char *process; /* or NULL */
    bool is_gpu_stream;
};

struct edge {
    function_id caller, callee;
};

struct leak {
    line_id line;
    double likelihood; /* 0 to 1 */
    double velocity;   /* bytes a second, as Scalene states it */
};

/* The footprint of the whole process at one moment. */
struct memory_point {
    line_id line; /* that was allocating; NO_ID on the run's own timeline */
    double seconds, bytes;
};

struct mean {
    double sum, count;
};

struct operation {
    const char *name;
    double count, total, minimum, maximum; /* seconds */
    ARRAY(double) durations;               /* sorted; empty unless every one is known */
    struct mean throughput, memory, success;
};

enum counter_group {
    COUNTERS_OPCODES,
    COUNTERS_OPCODE_PAIRS,
    COUNTERS_FUNCTIONS,
    COUNTERS_BUILTINS,
    COUNTERS_RETURNS,
    COUNTER_GROUP_COUNT
};

struct counter {
    enum counter_group group;
    const char *name;
    double count;
    double fast_returns, slow_returns; /* of a function */
    const char *flags;                 /* of a function, or NULL */
};

struct counter_summary {
    double total;            /* the base of the group's shares, or NAN */
    double unlisted_at_most; /* the count of a name that is not listed; 0 if the list is whole */
};

enum recorder {
    RECORDER_UNKNOWN,
    RECORDER_CPROFILE,
    RECORDER_PROFILE, /* the pure-Python module */
    RECORDER_YAPPI,
    RECORDER_PYINSTRUMENT,
    RECORDER_SAMPLING, /* Python 3.15's */
    RECORDER_PY_SPY,
    RECORDER_AUSTIN,
    RECORDER_PERF,
    RECORDER_SCALENE,
    RECORDER_LINE_PROFILER,
    RECORDER_MEMRAY,
    RECORDER_PYTORCH,
};

enum waits { WAITS_UNKNOWN, WAITS_INCLUDED, WAITS_LEFT_OUT };

/* What is known about the run as a whole. */
struct recording {
    const char *format; /* the reader's name */
    enum recorder recorder;
    enum waits waits;
    bool is_python; /* also set for any profile with a Python function */
    double elapsed; /* seconds */
    double peak_memory;
    line_id peak_memory_line;
    double gpu_busy;   /* seconds in which a device had work, as a mean over devices */
    double gpu_window; /* the seconds that this is out of */
    metric_id default_metric;
};

struct profile {
    struct recording recording;
    ARRAY(struct metric) metrics; /* at least one */
    ARRAY(struct file) files;
    ARRAY(struct function) functions;
    figures function_calls;
    figures function_recursions; /* those of the calls that were made while it was running */
    ARRAY(struct line) lines;
    ARRAY(struct frame) frames;
    ARRAY(struct stack) stacks;
    ARRAY(struct sample) samples;
    ARRAY(struct thread) threads;
    ARRAY(struct edge) edges;
    figures edge_calls, edge_recursions;
    ARRAY(struct leak) leaks;
    ARRAY(struct memory_point) memory_points; /* by line, with NO_ID last; then by time */
    ARRAY(struct operation) operations;
    ARRAY(struct counter) counters;
    struct counter_summary counter_summaries[COUNTER_GROUP_COUNT];
    string_list caveats; /* what the reader has to say about this file */

    struct string_pool strings;
    struct string_pool paths; /* numbered as `files` */
    struct arena source_text;
    struct id_map leak_index; /* by line */
};

/* A spot in the code, as exactly as it is known. */
struct place {
    file_id file;
    uint32_t line; /* a line number, or 0 */
    function_id function;
};

#define NO_PLACE ((struct place){ NO_ID, 0, NO_ID })

void profile_free(struct profile *profile);

/* These give NO_ID when there is no such thing. */
metric_id profile_metric_with_role(const struct profile *profile, enum role role);
metric_id profile_metric_named(const struct profile *profile, const char *name);
file_id profile_find_file(const struct profile *profile, const char *path);
line_id profile_find_line(const struct profile *profile, file_id file, uint32_t number);

const struct leak *profile_leak_at(const struct profile *profile, line_id line); /* or NULL */

/* Whether no leaks means that there were none. */
bool looked_for_leaks(const struct profile *profile);

/* What stripped code has in place of a name: "0x7f502953cf16". */
bool is_bare_address(struct span name);

/* These give NULL for NO_ID. */
const char *profile_path(const struct profile *profile, file_id file);
const char *profile_function_name(const struct profile *profile, function_id function);

/* NULL when the profile does not hold that line's text. */
const char *profile_embedded_line(const struct profile *profile, file_id file, uint32_t number);

struct place place_of_function(const struct profile *profile, function_id function);
struct place place_of_line(const struct profile *profile, line_id line);
struct place place_of_frame(const struct profile *profile, frame_id frame);

static inline function_id stack_function(const struct profile *profile, stack_id stack)
{
    return profile->frames.items[profile->stacks.items[stack].frame].function;
}

/* `missing` when the figures were not measured. */
static inline double figure_at(const figures *values, uint32_t row, double missing)
{
    return row < values->count ? values->items[row] : missing;
}

static inline const struct metric *default_metric(const struct profile *profile)
{
    return &profile->metrics.items[profile->recording.default_metric];
}

#endif
