/* A profile as the entries and caller edges of pstats, in an order that depends only on names. */
#ifndef HOTLINE_WRITERS_PSTATS_ROWS_H
#define HOTLINE_WRITERS_PSTATS_ROWS_H

#include "base/error.h"
#include "model/profile.h"

struct pstats_name {
    char *file, *name; /* valid UTF-8, or Python could not load them */
    uint32_t line;
    function_id function;
};

/* Callee and caller index the names. A figure is NAN when it is not known. */
struct pstats_cost {
    uint32_t callee;
    uint32_t caller; /* NO_ID for the callee's own entry, which follows its edges */
    double calls, self, total;
    double recursions; /* among the calls */
};

struct pstats_rows {
    ARRAY(struct pstats_name) names;
    ARRAY(struct pstats_cost) costs;
};

/* Fails unless the profile has time in seconds by function. Free the rows either way. */
bool pstats_rows_of(const struct profile *profile, struct pstats_rows *rows, struct error *err);
void pstats_rows_free(struct pstats_rows *rows);

#endif
