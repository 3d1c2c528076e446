/* The lines that print_stats prints. A logger may have put anything before each. */
#ifndef HOTLINE_READERS_PSTATS_PSTATS_LINES_H
#define HOTLINE_READERS_PSTATS_PSTATS_LINES_H

#include "readers/pstats/pstats_entry.h"

#define PSTATS_LOCATION_TITLE "filename:lineno(function)"

struct pstats_header {
    double calls, seconds;
};

struct pstats_row {
    struct pstats_figures figures;
    struct span location;
};

/* "818596 function calls (252093 primitive calls) in 0.764 seconds" */
bool pstats_parse_header(struct span line, struct pstats_header *header);

/* "List reduced from 71 to 13 due to restriction <13>" */
bool pstats_parse_reduction(struct span line, double *rows);

/* "ncalls  tottime  percall  cumtime  percall filename:lineno(function)" */
bool pstats_parse_titles(struct span line, bool *is_sampled);

/* "392835/1    0.116    0.000    0.116    0.116 trees.py:4(fib)" */
bool pstats_parse_row(struct span line, struct pstats_row *row);
bool pstats_parse_location(struct span location, struct pstats_key *key);

#endif
