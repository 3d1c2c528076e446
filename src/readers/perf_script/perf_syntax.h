/* The lines that `perf script` prints. */
#ifndef HOTLINE_READERS_PERF_SCRIPT_PERF_SYNTAX_H
#define HOTLINE_READERS_PERF_SCRIPT_PERF_SYNTAX_H

#include "base/span.h"

/* COMMAND [PID/]TID [[CPU]] TIME: [PERIOD] EVENT: [REST] */
struct perf_record {
    struct span command, pid, tid, event, rest;
    double time;
    double period; /* NAN without that column */
};

bool parse_perf_record(struct span line, struct perf_record *record);

/* ADDRESS SYMBOL[+0xOFFSET] [(OBJECT)] */
struct perf_frame {
    struct span address, symbol, object;
    bool is_inlined;
    struct span source_file;
    uint32_t source_line;
};

bool parse_perf_frame(struct span line, struct perf_frame *frame);

/* Adds the line that `-F +srcline` prints under a frame. */
bool parse_perf_source(struct span line, struct perf_frame *frame);

#endif
