/* What a cell belongs to, in the tables whose subject is one run's analysis. */
#ifndef HOTLINE_TABLES_RUN_CELLS_H
#define HOTLINE_TABLES_RUN_CELLS_H

#include "tables/run_tables.h"

static inline const struct analysis *analysis_of(struct cell cell)
{
    return cell.subject;
}

static inline const struct profile *profile_of(struct cell cell)
{
    return analysis_of(cell)->profile;
}

static inline bool has_gpu(struct cell cell)
{
    return analysis_of(cell)->by_role[ROLE_GPU_PERCENT] ||
           analysis_of(cell)->by_role[ROLE_GPU_TIME];
}

#endif
