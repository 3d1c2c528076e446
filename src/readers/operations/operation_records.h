/* One timed run of an operation, as a row of a table or a line of JSON gives it. */
#ifndef HOTLINE_READERS_OPERATIONS_OPERATION_RECORDS_H
#define HOTLINE_READERS_OPERATIONS_OPERATION_RECORDS_H

#include "model/builder.h"

#define OP_REPORT_SUMMARY "operation timings: a Performance Report, CSV, TSV or JSON"

enum record_field {
    FIELD_DURATION,
    FIELD_THROUGHPUT,
    FIELD_MEMORY,
    FIELD_SUCCESS,
    FIGURE_FIELD_COUNT,
    FIELD_OPERATION = FIGURE_FIELD_COUNT,
    FIELD_COUNT
};

extern const char *const record_field_names[FIELD_COUNT];

/* A figure is NAN when it is unknown, which the duration must not be. */
bool add_operation_record(struct builder *out, struct span name,
                          const double values[FIGURE_FIELD_COUNT], long line, struct error *err);

/* Refuses a file without records, and counts the rows that were none. */
bool finish_operation_records(struct builder *out, size_t skipped, struct error *err);

/* Gives the profile its metric: the time of all operations. */
void state_operation_time(struct builder *out);

#endif
