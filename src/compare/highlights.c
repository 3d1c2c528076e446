#include "compare/highlights.h"

#include <math.h>
#include <stdlib.h>

#include "compare/measure.h"

/* "Nearly everything" is this part of the rows over 1% of a run, each by at least this factor. */
#define NOTABLE_PART 0.01
#define DRIFT_FACTOR 1.1
#define NEARLY_ALL 0.75
enum { FEWEST_DRIFTING_ROWS = 3 };

struct ranked_row {
    double size;
    struct row_ref ref;
};

static bool is_in_a_function(const struct comparison *comparison, uint32_t line_row)
{
    const struct pairing *pairing = comparison->pairing;
    enum side side = leading_side(pairing, ROW_LINE, line_row);
    return paired_place(pairing, ROW_LINE, line_row, side).function != NO_ID;
}

/* Each change is told once: by function where there is one, and by opcode among counters. */
static bool tells_the_story(const struct comparison *comparison, struct row_ref ref)
{
    switch (ref.kind) {
    case ROW_FUNCTION:
        return true;
    case ROW_LINE:
        return !is_in_a_function(comparison, ref.row);
    case ROW_OPERATION:
        return comparison_row_count(comparison, ROW_FUNCTION) == 0;
    case ROW_COUNTER:
        return counter_of_row(comparison->pairing, ref.row)->group == COUNTERS_OPCODES;
    default:
        return false;
    }
}

static int by_falling_size(const void *left, const void *right)
{
    const struct ranked_row *a = left, *b = right;
    return a->size != b->size ? ORDER(b->size, a->size) : ORDER(a->ref.row, b->ref.row);
}

static void list_flagged_rows(struct comparison *comparison)
{
    ARRAY(struct ranked_row) rows = { 0 };
    for (enum row_kind kind = 0; kind < ROW_LEAK; kind++) {
        for (struct row_ref ref = { kind }; ref.row < comparison_row_count(comparison, kind);
             ref.row++) {
            struct change change = change_in(comparison, ref);
            if (is_flagged(change.outcome) && tells_the_story(comparison, ref))
                ARRAY_PUSH(rows, (struct ranked_row){ size_of_change(change), ref });
        }
    }
    ARRAY_SORT(rows, by_falling_size);
    for (size_t i = 0; i < rows.count; i++) {
        bool is_worse = change_in(comparison, rows.items[i].ref).outcome == OUTCOME_WORSE;
        row_list *list = is_worse ? &comparison->worse : &comparison->better;
        ARRAY_PUSH(*list, rows.items[i].ref);
    }
    free(rows.items);
}

/* A sleep takes as long on any machine. */
static bool is_waiting(const struct comparison *comparison, struct row_ref ref)
{
    enum side side = leading_side(comparison->pairing, ref.kind, ref.row);
    const struct breakdown *breakdown = &comparison->analyses[side]->breakdown;
    uint32_t id = paired_id(comparison->pairing, ref.kind, ref.row, side);
    uint32_t charge = ref.kind == ROW_FUNCTION ? breakdown->function_charges[id] : NO_ID;
    return charge != NO_ID && is_waiting_bucket(breakdown->charges.items[charge].placement.bucket);
}

static bool moved_together(const struct comparison *comparison)
{
    const double *totals = comparison->total.amounts;
    enum side slow = totals[SIDE_NEW] > totals[SIDE_BASE] ? SIDE_NEW : SIDE_BASE,
              fast = other_side(slow);
    if (!is_flagged(comparison->total.outcome) || totals[fast] <= 0 ||
        comparison->analyses[SIDE_NEW]->metric->role != ROLE_TIME ||
        (slow == SIDE_NEW ? comparison->better : comparison->worse).count)
        return false;

    enum row_kind kind =
        comparison_row_count(comparison, ROW_FUNCTION) ? ROW_FUNCTION : ROW_OPERATION;
    double all = 0, drifting = 0;
    size_t drifting_rows = 0;
    for (struct row_ref ref = { kind }; ref.row < comparison_row_count(comparison, kind);
         ref.row++) {
        struct change change = change_in(comparison, ref);
        double part =
            fmax(change.amounts[slow] / totals[slow], change.amounts[fast] / totals[fast]);
        if (part < NOTABLE_PART || is_waiting(comparison, ref))
            continue;
        bool drifts =
            change.amounts[fast] > 0 && change.amounts[slow] >= change.amounts[fast] * DRIFT_FACTOR;
        /* By the root, so that one hot function cannot speak for the whole program. */
        all += sqrt(part);
        drifting += drifts ? sqrt(part) : 0;
        drifting_rows += drifts;
    }
    return drifting_rows >= FEWEST_DRIFTING_ROWS && drifting >= all * NEARLY_ALL;
}

void find_highlights(struct comparison *comparison)
{
    list_flagged_rows(comparison);
    comparison->moved_together = moved_together(comparison);
}
