#include "tables/cost_columns.h"

#include <math.h>

#include "analysis/severity.h"

#define NOTABLE_PERCENT 0.5

static enum grain grain_of(struct cell cell)
{
    return (enum grain)(cell.argument & 3);
}

static enum role role_of(struct cell cell)
{
    return (enum role)(cell.argument >> 2);
}

static struct cost cost_in(const struct tally *tally, struct cell cell)
{
    const struct cost *const rows[] = { tally->functions, tally->lines, tally->files };
    return rows[grain_of(cell)][cell.row];
}

static const struct charge *leading_charge(struct cell cell)
{
    const struct breakdown *breakdown = &((const struct analysis *)cell.subject)->breakdown;
    const uint32_t *const rows[] = { breakdown->function_charges, breakdown->line_charges,
                                     breakdown->file_charges };
    uint32_t charge = rows[grain_of(cell)][cell.row];
    return charge == NO_ID ? NULL : &breakdown->charges.items[charge];
}

static enum bucket leading_bucket(struct cell cell)
{
    const struct charge *charge = leading_charge(cell);
    return charge ? charge->placement.bucket : NO_BUCKET;
}

size_t cost_row_limit(struct cell cell)
{
    const struct profile *profile = ((const struct analysis *)cell.subject)->profile;
    const size_t counts[] = { profile->functions.count, profile->lines.count,
                              profile->files.count };
    return counts[grain_of(cell)];
}

static bool is_left_out_as_foreign(struct cell cell)
{
    const struct analysis *analysis = cell.subject;
    if (!analysis->scope.mine)
        return false;
    function_id function = grain_of(cell) == BY_FUNCTION ? cell.row
                           : grain_of(cell) == BY_LINE
                               ? place_of_line(analysis->profile, cell.row).function
                               : NO_ID;
    return function == NO_ID || !analysis->run->is_mine[function];
}

bool has_cost(struct cell cell)
{
    const struct analysis *analysis = cell.subject;
    if (analysis->scope.bucket != NO_BUCKET)
        return leading_charge(cell) != NULL;
    struct cost cost = cost_in(analysis->tally, cell);
    if (cost.self != 0)
        return true;
    for (size_t role = 0; role < ROLE_COUNT; role++)
        if (analysis->by_role[role] && cost_in(analysis->by_role[role], cell).self != 0)
            return true;
    if (is_left_out_as_foreign(cell))
        return false;
    /* Without stacks, a function is listed because the profiler listed it. */
    return analysis->tally->from_stacks ? cost.total != 0 : !isnan(cost.total);
}

double total_cost(struct cell cell)
{
    const struct analysis *analysis = cell.subject;
    return fmax(cost_in(analysis->tally, cell).total, 0);
}

char *explain_bucket(struct cell cell)
{
    const struct analysis *analysis = cell.subject;
    if (cell.row == FOOTER_ROW || leading_bucket(cell) == NO_BUCKET)
        return NULL;
    return explain_placement(analysis->run->classification, leading_charge(cell)->placement);
}

char *note_unplaced_cost(struct cell cell)
{
    static const char *const nouns[] = { "in no function", "on no line", "in no file" };
    const struct analysis *analysis = cell.subject;
    const struct tally *tally = analysis->tally;
    if (roles[analysis->metric->role].takes_maximum)
        return NULL;
    const double unplaced[] = { tally->on_no_function, tally->on_no_line, tally->on_no_file };
    double amount = unplaced[grain_of(cell)];
    bool has_unlisted = analysis->scope.bucket == NO_BUCKET && tally->whole > tally->listed;
    if (has_unlisted)
        amount += tally->whole - tally->listed;
    if (percent_of(amount, tally->whole) < NOTABLE_PERCENT)
        return NULL;
    return xasprintf("%s (%s) is %s%s", format_in_words(amount, analysis->metric->unit).text,
                     format_amount(percent_of(amount, tally->whole), UNIT_PERCENT).text,
                     nouns[grain_of(cell)], has_unlisted ? " that the profile lists" : "");
}

static struct value quiet_when_zero(double amount, enum unit unit)
{
    return with_tone(value_amount(amount, unit), amount == 0 ? TONE_QUIET : TONE_PLAIN);
}

static double own_cost(struct cell cell)
{
    return cost_in(((const struct analysis *)cell.subject)->tally, cell).self;
}

/* A line's peak is set against the process's, since peaks add up to nothing. */
static double own_percent(struct cell cell)
{
    const struct analysis *analysis = cell.subject;
    double whole = analysis->tally->whole;
    if (analysis->metric->role == ROLE_PEAK_MEMORY)
        whole = fmax(whole, analysis->profile->recording.peak_memory);
    if (analysis->metric->role == ROLE_TIME)
        return time_percent(analysis, own_cost(cell));
    return percent_of(own_cost(cell), whole);
}

struct value self_of(struct cell cell)
{
    return quiet_when_zero(own_cost(cell), ((const struct analysis *)cell.subject)->metric->unit);
}

struct value share_of(struct cell cell)
{
    return quiet_when_zero(own_percent(cell), UNIT_PERCENT);
}

struct value share_bar_of(struct cell cell)
{
    return value_bar(own_percent(cell) / 100, leading_bucket(cell));
}

struct value total_of(struct cell cell)
{
    const struct analysis *analysis = cell.subject;
    return quiet_when_zero(cost_in(analysis->tally, cell).total, analysis->metric->unit);
}

struct value bucket_of(struct cell cell)
{
    return value_bucket(leading_bucket(cell));
}

struct value severity_value_of(struct cell cell)
{
    static const enum tone tones[] = { TONE_QUIET, TONE_MEDIUM, TONE_HIGH };
    const struct analysis *analysis = cell.subject;
    enum role role = analysis->metric->role;
    enum severity severity;
    if (own_cost(cell) == 0)
        return value_absent();
    if (role == ROLE_TIME)
        severity = severity_of(RESOURCE_CPU, own_percent(cell));
    else if (role != ROLE_GPU_TIME)
        severity = severity_of(RESOURCE_MEMORY, own_cost(cell) / MEGABYTE);
    else if (analysis->by_role[ROLE_GPU_PERCENT])
        severity =
            severity_of(RESOURCE_GPU, cost_in(analysis->by_role[ROLE_GPU_PERCENT], cell).self);
    else
        severity = severity_of(RESOURCE_GPU, own_percent(cell));
    return with_tone(value_grade(severity_name(severity), (int)severity), tones[severity]);
}

struct value role_figure_of(struct cell cell)
{
    const struct analysis *analysis = cell.subject;
    const struct tally *tally = analysis->by_role[role_of(cell)];
    struct cost cost = cost_in(tally, cell);
    /* GPU time is only ever a kernel's own; for the code that launched it, the total tells. */
    double amount = role_of(cell) == ROLE_GPU_TIME ? fmax(cost.self, cost.total) : cost.self;
    return quiet_when_zero(amount, analysis->profile->metrics.items[tally->metric].unit);
}

struct value role_time_percent_of(struct cell cell)
{
    const struct analysis *analysis = cell.subject;
    return value_amount(
        time_percent(analysis, cost_in(analysis->by_role[role_of(cell)], cell).self), UNIT_PERCENT);
}

const char *metric_title(struct cell cell)
{
    return title_of_metric(((const struct analysis *)cell.subject)->metric);
}

const char *role_title(struct cell cell)
{
    const struct analysis *analysis = cell.subject;
    const struct tally *tally = analysis->by_role[role_of(cell)];
    return tally ? title_of_metric(&analysis->profile->metrics.items[tally->metric])
                 : roles[role_of(cell)].title;
}

bool has_totals(struct cell cell)
{
    const struct tally *tally = ((const struct analysis *)cell.subject)->tally;
    return grain_of(cell) == BY_FUNCTION ? tally->has_totals : tally->from_stacks;
}

bool has_buckets(struct cell cell)
{
    return ((const struct analysis *)cell.subject)->breakdown.scheme != SCHEME_NONE;
}

bool has_severity(struct cell cell)
{
    enum role role = ((const struct analysis *)cell.subject)->metric->role;
    return role == ROLE_TIME || role == ROLE_PEAK_MEMORY || role == ROLE_LIVE_MEMORY ||
           role == ROLE_GPU_TIME;
}

bool has_role(struct cell cell)
{
    return ((const struct analysis *)cell.subject)->by_role[role_of(cell)] != NULL;
}

bool is_chosen_role(struct cell cell)
{
    return ((const struct analysis *)cell.subject)->metric->role == role_of(cell);
}
