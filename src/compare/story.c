#include "compare/story.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/path.h"

#define FACTOR_FROM 3.0 /* a growth reads better as a factor from here */

static struct short_text format_growth(struct change change)
{
    struct short_text growth = { "" };
    double factor = change.amounts[SIDE_NEW] / change.amounts[SIDE_BASE];
    if (!(change.amounts[SIDE_BASE] > 0) || !isfinite(factor))
        return growth;
    if (factor >= FACTOR_FROM)
        snprintf(growth.text, sizeof growth.text,
                 factor < 9.95  ? "%.1fx"
                 : factor < 1e6 ? "%.0fx"
                                : "%.0ex",
                 factor);
    else if (fabs(factor - 1) < 0.005)
        snprintf(growth.text, sizeof growth.text, "0%%");
    else if (factor > 0 && factor < 0.005)
        snprintf(growth.text, sizeof growth.text, "-%.1f%%", fmin(1 - factor, 0.999) * 100);
    else
        snprintf(growth.text, sizeof growth.text, "%+.0f%%", fmax(factor - 1, -1e6) * 100);
    return growth;
}

static struct headline headline_of(const char *title, struct change change, enum unit base_unit,
                                   enum unit new_unit)
{
    struct headline headline = {
        .title = title,
        .amounts = { format_in_words(change.amounts[SIDE_BASE], base_unit),
                     format_in_words(change.amounts[SIDE_NEW], new_unit) },
        .outcome = change.outcome,
    };
    if (base_unit == new_unit)
        headline.change = format_growth(change);
    return headline;
}

static const char *title_of_total(const struct metric *metric)
{
    if (roles[metric->role].takes_maximum)
        return "Highest line";
    if (metric->role == ROLE_OTHER)
        return "Total";
    return metric->role == ROLE_TIME ? roles[ROLE_TIME].title : title_of_metric(metric);
}

size_t list_headlines(const struct comparison *comparison,
                      struct headline headlines[MOST_HEADLINES])
{
    const struct metric *base = comparison->analyses[SIDE_BASE]->metric;
    const struct metric *now = comparison->analyses[SIDE_NEW]->metric;
    headlines[0] = headline_of(title_of_total(now), comparison->total, base->unit, now->unit);
    struct change peak = comparison->peak_memory;
    if (isnan(peak.amounts[SIDE_BASE]) && isnan(peak.amounts[SIDE_NEW]))
        return 1;
    headlines[1] = headline_of("Peak memory", peak, UNIT_BYTES, UNIT_BYTES);
    return 2;
}

char *describe_verdicts(const struct comparison *comparison)
{
    const struct verdict *base = &comparison->findings[SIDE_BASE]->verdict;
    const struct verdict *now = &comparison->findings[SIDE_NEW]->verdict;
    if (!base->id || !now->id)
        return NULL;
    return strcmp(base->id, now->id) == 0 ? xasprintf("%s, as before", now->title)
                                          : xasprintf("%s → %s", base->title, now->title);
}

const char *title_of_outcome(const struct comparison *comparison, enum outcome outcome)
{
    if (comparison->of_shares)
        return outcome == OUTCOME_WORSE ? "Larger share" : "Smaller share";
    return outcome == OUTCOME_WORSE ? "Got worse" : "Got better";
}

enum side costlier_side(const struct comparison *comparison, struct row_ref ref)
{
    if (ref.kind == ROW_LEAK || !(change_of(change_in(comparison, ref)) < 0))
        return leading_side(comparison->pairing, ref.kind, ref.row);
    return paired_id(comparison->pairing, ref.kind, ref.row, SIDE_BASE) == NO_ID ? SIDE_NEW
                                                                                 : SIDE_BASE;
}

char *name_row(const struct comparison *comparison, struct row_ref ref)
{
    const struct pairing *pairing = comparison->pairing;
    const char *name =
        paired_name(pairing, ref.kind, ref.row, leading_side(pairing, ref.kind, ref.row));
    if (paired_fate(pairing, ref.kind, ref.row) == FATE_RENAMED)
        return xasprintf("%s (was %s)", name, paired_name(pairing, ref.kind, ref.row, SIDE_BASE));
    return xstrdup(name ? name : "top-level code");
}

char *describe_change(const struct comparison *comparison, struct row_ref ref)
{
    struct change change = change_in(comparison, ref);
    enum unit unit = unit_of_rows(comparison, ref.kind);
    struct short_text amounts[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++)
        amounts[side] = isnan(change.amounts[side]) ? (struct short_text){ "unlisted" }
                        : side == SIDE_NEW && unit == UNIT_SAMPLES
                            ? format_in_words(change.amounts[side], unit)
                            : format_amount(change.amounts[side], unit);
    struct short_text growth = format_growth(change);
    return xasprintf("%s → %s%s%s%s", amounts[SIDE_BASE].text, amounts[SIDE_NEW].text,
                     *growth.text ? " (" : "", growth.text, *growth.text ? ")" : "");
}

char *locate_row(const struct comparison *comparison, struct row_ref ref)
{
    enum side side = costlier_side(comparison, ref);
    struct place place = landing_place(comparison, ref, side);
    if (place.file == NO_ID)
        return NULL;
    /* A built-in has no place of its own, and is found at its caller. */
    const struct pairing *pairing = comparison->pairing;
    bool is_caller =
        ref.kind == ROW_FUNCTION && place.function != paired_id(pairing, ref.kind, ref.row, side);
    const char *caller =
        is_caller ? profile_function_name(pairing->sides[side].profile, place.function) : NULL;

    /* The reader has the new text open, so give its line where it has one. */
    struct place now = side == SIDE_BASE ? place_across(pairing, side, place) : place;
    if (now.line) {
        place = now;
        side = SIDE_NEW;
    }
    struct buffer text = { 0 };
    buffer_add_text(&text, path_base_name(profile_path(pairing->sides[side].profile, place.file)));
    if (place.line)
        buffer_printf(&text, ":%u", place.line);
    if (caller)
        buffer_printf(&text, " in %s", caller);
    if (side == SIDE_BASE)
        buffer_add_text(&text, " of the base run");
    return buffer_release(&text);
}

char *name_and_locate_row(const struct comparison *comparison, struct row_ref ref)
{
    char *name = name_row(comparison, ref), *where = locate_row(comparison, ref);
    char *both = xasprintf("%s%s%s", name, where ? " at " : "", where ? where : "");
    free(name);
    free(where);
    return both;
}

const char *leak_status(const struct comparison *comparison, uint32_t row)
{
    enum fate fate = paired_fate(comparison->pairing, ROW_LEAK, row);
    return fate == FATE_NEW ? "new" : fate == FATE_GONE ? "fixed" : "kept";
}
