/* The words of the advice on a Python program. */
#ifndef HOTLINE_ANALYSIS_FINDINGS_PYTHON_WORDING_H
#define HOTLINE_ANALYSIS_FINDINGS_PYTHON_WORDING_H

#include "analysis/findings/situation.h"

/* What a piece of advice is about. */
struct topic {
    const struct situation *situation;
    const struct digest *digest; /* that the culprit is in */
    struct part part;
    double share;
    struct culprit culprit;
};

/* Sets the advice's action and its why. */
typedef void wording_function(const struct topic *topic, struct advice *advice);

wording_function describe_hotspot, describe_no_threads, describe_processes, describe_vectorising,
    describe_free_threading, describe_threads, describe_overlapping, describe_moving_threads,
    describe_fewer_threads, describe_patterns, describe_json, describe_pickling,
    describe_conversion, describe_batching, describe_imports;

#endif
