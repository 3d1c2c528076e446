/* What a pairing goes by, other than names. Each clue is worked out when it is first asked for, so
 * two runs of unchanged code pay for none of them. */
#ifndef HOTLINE_COMPARE_CLUES_H
#define HOTLINE_COMPARE_CLUES_H

#include "compare/pairing.h"
#include "source/outline.h"

/* A weight of this much is more than a stray sample or two. */
#define TELLING_WEIGHT 5.0

/* Cost with callees. A weight of 1 is a sample, or else a thousandth of the run. */
struct weights {
    double *stacks, *functions, *lines;
    double whole;
    double unit; /* the amount that weighs 1 */
};

struct outlined_text {
    const struct source *source; /* NULL unless it can be trusted */
    bool is_sought;
    struct outline outline;
    uint32_t *last_lines;  /* for each definition */
    struct id_map by_name; /* its definitions, with the name around each */
};

struct side_clues {
    const struct run *run;
    const struct profile *profile;
    struct outlined_text *texts; /* for each file */
    uint32_t *positions;         /* for each function */
    struct weights weights;
};

struct clues {
    struct pairing *pairing;
    struct side_clues sides[SIDE_COUNT];
};

/* A Python function's text, from its first decorator to its last line. */
struct body {
    const struct source *source; /* NULL when it was not found */
    file_id file;
    struct span name, outer_name; /* of the class or function around it */
    uint32_t first_line, keyword_line, last_line;
};

struct clues clues_new(struct pairing *pairing);
void clues_free(struct clues *clues);

/* NULL unless it can be trusted. */
const struct source *clue_text(struct clues *clues, enum side side, file_id file);

/* A function's first line, or else the lowest that was seen to run; 0 for neither. */
uint32_t clue_position(struct clues *clues, enum side side, function_id function);

struct body clue_body(struct clues *clues, enum side side, function_id id);

/* A file's functions and classes in order, whether or not they ran; none after the last. */
struct body clue_nth_body(struct clues *clues, enum side side, file_id file, size_t index);

/* What the other side's copy of the file defines under the same name, in the same class. */
struct body clue_namesake(struct clues *clues, enum side side, struct body body);

const struct weights *clue_weights(struct clues *clues, enum side side);

/* Whether two weights are large enough to tell, and close enough to be the same work: as they
 * stand, or as shares, since one machine may have been slower. */
bool weights_agree(struct clues *clues, double base, double now);

/* Without the address that differs in every run: "<function f at 0x7f...>". */
struct span lasting_name(const char *name);

#endif
