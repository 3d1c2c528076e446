/* What is the same thing in two runs, across edits. It holds whatever the user chooses to look at,
 * so one pairing serves many comparisons. */
#ifndef HOTLINE_COMPARE_PAIRING_H
#define HOTLINE_COMPARE_PAIRING_H

#include "compare/matching.h"

enum row_kind {
    ROW_FUNCTION,
    ROW_LINE,
    ROW_FILE,
    ROW_OPERATION,
    ROW_COUNTER,
    ROW_LEAK,
    ROW_KIND_COUNT
};

/* What became of a row's code. */
enum fate { FATE_SAME, FATE_NEW, FATE_GONE, FATE_RENAMED, FATE_MOVED, FATE_EDITED };

/* Where the other side's text has a thing, whether or not it cost anything there. */
struct twin {
    file_id file;
    uint32_t line; /* 0 when there is none */
    bool is_edited;
};

struct pairing {
    struct run_set sides[SIDE_COUNT];
    struct matching of[ROW_KIND_COUNT];
    struct twin *line_twins[SIDE_COUNT];     /* for each line */
    struct twin *function_twins[SIDE_COUNT]; /* for each function that has no partner */

    /* Of the user's own files, as base ids. */
    id_list files_without_text;  /* whose lines were paired within each function */
    id_list files_with_one_text; /* where all that was found is the new run's source */
};

/* NULL on failure. */
struct pairing *pairing_new(const struct side_input inputs[SIDE_COUNT], struct error *err);
void pairing_free(struct pairing *pairing);

/* The row of one side's function, line, file, operation, counter or leak, and the way back. Both
 * give NO_ID for none. */
static inline uint32_t paired_row(const struct pairing *pairing, enum row_kind kind, enum side side,
                                  uint32_t id)
{
    return matching_row(&pairing->of[kind], side, id);
}

static inline uint32_t paired_id(const struct pairing *pairing, enum row_kind kind, uint32_t row,
                                 enum side side)
{
    return matching_id(&pairing->of[kind], row, side);
}

/* The side that best names a row: the new one, unless only the base run has it. */
static inline enum side leading_side(const struct pairing *pairing, enum row_kind kind,
                                     uint32_t row)
{
    return paired_id(pairing, kind, row, SIDE_NEW) == NO_ID ? SIDE_BASE : SIDE_NEW;
}

/* Where a row is on a side; NO_PLACE when it is not there. */
struct place paired_place(const struct pairing *pairing, enum row_kind kind, uint32_t row,
                          enum side side);

/* Of a function, a line's function, an operation or a counter; a file's path. NULL for none. */
const char *paired_name(const struct pairing *pairing, enum row_kind kind, uint32_t row,
                        enum side side);

enum fate paired_fate(const struct pairing *pairing, enum row_kind kind, uint32_t row);

/* "new", "renamed" and so on; NULL for FATE_SAME. */
const char *fate_name(enum fate fate);

/* The same spot on the other side, where that is known; otherwise NO_PLACE. */
struct place place_across(const struct pairing *pairing, enum side side, struct place place);

/* The same; failing that, its function or at least its file. */
struct place nearest_place_across(const struct pairing *pairing, enum side side,
                                  struct place place);

/* How many functions, lines and so on a profile has. */
size_t count_things(const struct profile *profile, enum row_kind kind);

#endif
