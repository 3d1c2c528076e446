/* The inside of a classification, and the steps that fill it. */
#ifndef HOTLINE_ANALYSIS_CLASSIFY_CLASSIFICATION_H
#define HOTLINE_ANALYSIS_CLASSIFY_CLASSIFICATION_H

#include "analysis/classify.h"
#include "analysis/classify/rule.h"

/* Where a function's code lives. */
enum home {
    HOME_UNKNOWN,
    HOME_SYSTEM, /* the C library and the like */
    HOME_INTERPRETER,
    HOME_EXTENSION, /* a binary that Python imports */
    HOME_LIBRARY,   /* any other */
};

/* What one function says, whatever stack it is in. */
struct clue {
    const struct rule *rule;
    enum home home;
    bool is_bytecode; /* a Python function or the evaluator, below which a native tail starts */
};

/* The frame that speaks for a stack. */
struct witness {
    function_id function;
    bool has_tail : 1;    /* native code runs below the last bytecode */
    bool has_caller : 1;  /* the stack was not cut off above that code */
    bool is_own_wait : 1; /* a wait that looks like the GIL's, but is a library's own */
};

struct classification {
    const struct profile *profile;
    const struct rules *rules;
    const bool *is_mine;
    enum scheme scheme;
    bool has_native_frames, has_builtins;
    bool splits_time; /* into Python, native and system, as Scalene does */

    struct clue *clues;             /* for each function */
    struct witness *witnesses;      /* for each stack of a Python profile */
    const struct rule **line_rules; /* what each line's text shows; NULL when none was read */
    double *imported;               /* the part of each function's own time; NULL with stacks */
    bool *parked;                   /* for each thread */
    function_id likely_caller;      /* of a helper whose stack was cut off; or NO_ID */
};

/* The metric that the verdict is about. */
const struct metric *time_metric(const struct profile *profile);

/* clues.c and other_clues.c */
struct clue *find_python_clues(const struct classification *classification,
                               struct sources *sources);
struct clue *find_other_clues(const struct classification *classification);

/* The binary that holds a function, which perf may give in place of its name; or empty. */
struct span binary_of(const struct function *function);
bool is_shared_library(struct span path);

/* witnesses.c */
struct witness *find_witnesses(const struct classification *classification);

/* samples.c */
function_id find_likely_caller(const struct classification *classification);
struct placement place_python_sample(const struct classification *classification,
                                     struct sample sample);

/* lines.c */
const struct rule **read_line_rules(const struct classification *classification,
                                    struct sources *sources);

/* flat.c */
struct placement place_python_frame(const struct classification *classification, frame_id frame);
size_t divide_python_frame(const struct classification *classification, frame_id frame,
                           metric_id metric, struct portion portions[MOST_PORTIONS]);

/* imports.c */
double *share_import_time(const struct classification *classification);

/* parked.c */
bool *find_parked_threads(const struct classification *classification);

#endif
