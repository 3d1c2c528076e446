/* The tables of a Gecko profile, in one shape whether the file is raw or processed. */
#ifndef HOTLINE_READERS_GECKO_GECKO_TABLES_H
#define HOTLINE_READERS_GECKO_GECKO_TABLES_H

#include "input/json.h"
#include "model/builder.h"

enum gecko_column {
    SAMPLE_STACK,
    SAMPLE_TIME,
    SAMPLE_TIME_DELTA,
    SAMPLE_WEIGHT,
    STACK_FRAME,
    STACK_PREFIX,
    FRAME_FUNCTION,
    FRAME_LOCATION, /* in raw files, which have no table of functions */
    FRAME_LINE,
    FUNC_NAME,
    FUNC_FILE,
    FUNC_SOURCE,
    FUNC_RESOURCE,
    FUNC_IS_SCRIPT,
    RESOURCE_NAME,
    SOURCE_FILE,
    MARKER_NAME,
    MARKER_START,
    MARKER_END,
    GECKO_COLUMN_COUNT
};

/* Of one thread, or those that all threads share. A null is NAN. */
struct gecko_tables {
    json_numbers columns[GECKO_COLUMN_COUNT];
    ARRAY(const char *) strings;
    const char *name, *process, *weight_type;
    thread_id thread;
};

void gecko_read_tables(struct json *json, struct builder *out, struct gecko_tables *tables);
void gecko_tables_free(struct gecko_tables *tables);

/* NAN where there is no such row. */
double gecko_cell(const struct gecko_tables *tables, enum gecko_column column, double row);

/* Empty where there is no such string. */
struct span gecko_string(const struct gecko_tables *tables, double index);

#endif
