#include "compare/gates.h"

#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "compare/story.h"

/* NULL unless both sides have a metric in that role. */
static struct comparison *compare_by_role(const struct comparison *chosen, enum role role)
{
    const struct run_set *sides = chosen->pairing->sides;
    struct scope scopes[SIDE_COUNT] = { chosen->analyses[SIDE_BASE]->scope,
                                        chosen->analyses[SIDE_NEW]->scope };
    scopes[SIDE_NEW].metric = profile_metric_with_role(sides[SIDE_NEW].profile, role);
    if (scopes[SIDE_NEW].metric == NO_ID)
        return NULL;
    scopes[SIDE_BASE].metric = counterpart_metric(sides[SIDE_NEW].profile, scopes[SIDE_NEW].metric,
                                                  sides[SIDE_BASE].profile);
    struct error unlike;
    return scopes[SIDE_BASE].metric == NO_ID ? NULL
                                             : comparison_new(chosen->pairing, scopes, &unlike);
}

static struct row_ref most_grown_row(const struct comparison *comparison)
{
    static const enum row_kind kinds[] = { ROW_FUNCTION, ROW_LINE, ROW_OPERATION, ROW_COUNTER };
    if (comparison->worse.count)
        return comparison->worse.items[0];
    struct row_ref best = { .row = NO_ID };
    double most = 0;
    for (size_t i = 0; i < COUNT(kinds) && best.row == NO_ID; i++) {
        for (struct row_ref ref = { kinds[i] };
             ref.row < comparison_row_count(comparison, ref.kind); ref.row++) {
            if (change_of(change_in(comparison, ref)) > most) {
                most = change_of(change_in(comparison, ref));
                best = ref;
            }
        }
    }
    return best;
}

static bool exceeds(double growth, double base, double limit)
{
    return growth > 0 && growth * 100 > base * limit;
}

/* `rows` may be NULL, when nothing says where. */
static void add_growth_reason(struct diff_gate *gate, const char *subject, struct change change,
                              enum unit unit, double limit, const struct comparison *rows)
{
    struct buffer reason = { 0 };
    buffer_printf(&reason, "%s grew from %s to %s", subject,
                  format_in_words(change.amounts[SIDE_BASE], unit).text,
                  format_in_words(change.amounts[SIDE_NEW], unit).text);
    if (change.amounts[SIDE_BASE] > 0)
        buffer_printf(
            &reason, ", by %s",
            format_amount(percent_of(change_of(change), change.amounts[SIDE_BASE]), UNIT_PERCENT)
                .text);
    buffer_printf(&reason, " (the limit is %g%%)", limit);
    struct row_ref ref = rows ? most_grown_row(rows) : (struct row_ref){ .row = NO_ID };
    if (ref.row != NO_ID) {
        char *culprit = name_and_locate_row(rows, ref), *amounts = describe_change(rows, ref);
        buffer_printf(&reason, "; most of all %s, %s", culprit, amounts);
        free(culprit);
        free(amounts);
    }
    if (rows && rows->moved_together)
        buffer_add_text(&reason,
                        "; but nearly everything moved together, so it may be the machine");
    ARRAY_PUSH(gate->reasons, buffer_release(&reason));
}

static void find_slowdowns(struct diff_gate *gate, const struct comparison *comparison)
{
    struct change total = comparison->total;
    double base = total.amounts[SIDE_BASE], limit = gate->slower_limit;
    if (total.outcome == OUTCOME_WORSE && exceeds(change_of(total), base, limit))
        add_growth_reason(gate, "the total", total, comparison->unit, limit, comparison);
    else if (base > 0 && exceeds(change_of(total), base, limit))
        gate->unproven_growth = percent_of(change_of(total), base);
    for (size_t i = 0; i < comparison->worse.count; i++) {
        struct row_ref ref = comparison->worse.items[i];
        double growth = change_of(change_in(comparison, ref));
        /* A new opcode that replaces two others is no slowdown; only their total can tell. */
        if (ref.kind == ROW_COUNTER || !exceeds(growth, base, limit))
            continue;
        char *culprit = name_and_locate_row(comparison, ref),
             *amounts = describe_change(comparison, ref);
        string_list_add(&gate->reasons,
                        "%s got worse, %s, by %s of the base total (the limit is %g%%)", culprit,
                        amounts, format_amount(100 * growth / base, UNIT_PERCENT).text, limit);
        free(culprit);
        free(amounts);
    }
}

static bool judge_speed(struct diff_gate *gate, const struct comparison *chosen, struct error *err)
{
    const struct analysis *analysis = chosen->analyses[SIDE_NEW];
    enum role role = analysis->metric->role;
    bool is_speed = role == ROLE_TIME || role == ROLE_GPU_TIME || analysis->profile->counters.count;
    struct comparison *by_time = is_speed ? NULL : compare_by_role(chosen, ROLE_TIME);
    const struct comparison *comparison = is_speed ? chosen : by_time;
    bool can_judge = comparison && !comparison->of_shares;
    if (can_judge)
        find_slowdowns(gate, comparison);
    comparison_free(by_time);
    return can_judge || fail(err, 0,
                             "--fail-if-slower needs both sides to measure time in the "
                             "same unit; record both in the same way");
}

static bool judge_memory(struct diff_gate *gate, const struct comparison *chosen, struct error *err)
{
    static const enum role memory_roles[] = { ROLE_PEAK_MEMORY, ROLE_LIVE_MEMORY, ROLE_ALLOCATED };
    struct comparison *rows = NULL;
    for (size_t i = 0; i < COUNT(memory_roles) && !rows; i++)
        rows = compare_by_role(chosen, memory_roles[i]);
    bool has_peaks = !isnan(change_of(chosen->peak_memory));
    if (!has_peaks && !rows)
        return fail(err, 0,
                    "--fail-if-memory-grows needs both sides to measure memory; record "
                    "them with `hotline record --memory`");

    /* Memory is steady enough for the limit alone to decide, unless repeats show that it is not. */
    struct change change = has_peaks ? chosen->peak_memory : rows->total;
    bool is_real = !has_repeats(&chosen->noise) || change.outcome == OUTCOME_WORSE;
    if (is_real && exceeds(change_of(change), change.amounts[SIDE_BASE], gate->memory_limit)) {
        /* A leak raises the peak in small steps, so no line's own peak need grow. */
        struct comparison *allocated =
            rows && !rows->worse.count ? compare_by_role(chosen, ROLE_ALLOCATED) : NULL;
        add_growth_reason(gate, has_peaks ? "peak memory" : "memory", change, UNIT_BYTES,
                          gate->memory_limit,
                          allocated && allocated->worse.count ? allocated : rows);
        comparison_free(allocated);
    }
    comparison_free(rows);
    return true;
}

bool judge_gates(struct diff_gate *gate, const struct comparison *comparison, struct error *err)
{
    return (isnan(gate->slower_limit) || judge_speed(gate, comparison, err)) &&
           (isnan(gate->memory_limit) || judge_memory(gate, comparison, err));
}

char *describe_passed_gates(const struct diff_gate *gate)
{
    struct buffer text = { 0 };
    if (!isnan(gate->slower_limit))
        buffer_printf(&text, "nothing is over %g%% slower beyond noise", gate->slower_limit);
    if (!isnan(gate->memory_limit))
        buffer_printf(&text, "%smemory did not grow by over %g%%", text.length ? ", and " : "",
                      gate->memory_limit);
    if (gate->unproven_growth > 0)
        buffer_printf(
            &text,
            ". The total did grow by %s, which only more runs a side (--vs) can tell from noise",
            format_in_words(gate->unproven_growth, UNIT_PERCENT).text);
    return buffer_release(&text);
}
