#include "analysis/tally.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/outermost.h"

static void add(double *sum, double amount, bool takes_maximum)
{
    *sum = takes_maximum ? fmax(*sum, amount) : *sum + amount;
}

static void add_self_costs(struct tally *tally, const struct profile *profile,
                           const struct scope *scope, charge_list charges)
{
    bool maximum = roles[profile->metrics.items[tally->metric].role].takes_maximum;
    for (size_t i = 0; i < charges.count; i++) {
        const struct charge *charge = &charges.items[i];
        if (scope_has_thread(scope, charge->thread))
            add(&tally->listed, charge->amount, maximum);
        if (!scope_has_charge(scope, charge))
            continue;
        function_id function = charge->function;
        line_id line = charge->line;
        file_id file = charge_file(profile, charge);
        add(function == NO_ID ? &tally->on_no_function : &tally->functions[function].self,
            charge->amount, maximum);
        add(line == NO_ID ? &tally->on_no_line : &tally->lines[line].self, charge->amount, maximum);
        add(file == NO_ID ? &tally->on_no_file : &tally->files[file].self, charge->amount, maximum);
    }
}

/* What ran under a frame, where it was the outermost of its function, of its line and of its file.
 */
struct frame_totals {
    double function, line, file;
};

static struct frame_totals *total_frames(const struct run *run, const struct scope *scope,
                                         charge_list charges)
{
    const struct profile *profile = run->profile;
    const struct stack *stacks = profile->stacks.items;
    double *below = xcalloc(profile->stacks.count, sizeof *below);
    for (size_t i = 0; i < charges.count; i++)
        if (charges.items[i].stack != NO_ID && scope_has_charge(scope, &charges.items[i]))
            below[charges.items[i].stack] += charges.items[i].amount;

    struct frame_totals *totals = xcalloc(profile->frames.count, sizeof *totals);
    for (size_t id = profile->stacks.count; id-- > 0;) {
        if (id >= LOOK_AHEAD)
            __builtin_prefetch(&totals[stacks[id - LOOK_AHEAD].frame]);
        if (stacks[id].parent != NO_ID)
            below[stacks[id].parent] += below[id];
        struct frame_totals *frame = &totals[stacks[id].frame];
        frame->function += run->stack_marks[id] & OUTERMOST_FUNCTION ? below[id] : 0;
        frame->line += run->stack_marks[id] & OUTERMOST_LINE ? below[id] : 0;
        frame->file += run->stack_marks[id] & OUTERMOST_FILE ? below[id] : 0;
    }
    free(below);
    return totals;
}

static void add_totals_from_stacks(struct tally *tally, const struct run *run,
                                   const struct scope *scope, charge_list charges)
{
    const struct profile *profile = run->profile;
    struct frame_totals *totals = total_frames(run, scope, charges);
    for (frame_id id = 0; id < profile->frames.count; id++) {
        struct frame frame = profile->frames.items[id];
        if (totals[id].function != 0)
            tally->functions[frame.function].total += totals[id].function;
        if (totals[id].line != 0)
            tally->lines[frame.line].total += totals[id].line;
        if (totals[id].file != 0)
            tally->files[place_of_frame(profile, id).file].total += totals[id].file;
    }
    free(totals);
}

static void take_stated_totals(struct tally *tally, const struct profile *profile)
{
    const figures *stated = &profile->metrics.items[tally->metric].function_totals;
    for (function_id id = 0; id < profile->functions.count; id++)
        tally->functions[id].total = tally->has_totals ? stated->items[id] : NAN;
    for (line_id id = 0; id < profile->lines.count; id++)
        tally->lines[id].total = NAN;
    for (file_id id = 0; id < profile->files.count; id++)
        tally->files[id].total = NAN;
}

double whole_of(const struct metric *metric, const struct scope *scope, double listed)
{
    if (scope->threads && listed != 0)
        return listed;
    return fmax(listed, metric->stated_total);
}

struct tally *tally_new(const struct run *run, const struct scope *scope, metric_id metric,
                        charge_list charges)
{
    const struct profile *profile = run->profile;
    const struct metric *measured = &profile->metrics.items[metric];
    struct tally *tally = xcalloc(1, sizeof *tally);
    tally->metric = metric;
    tally->functions = xcalloc(profile->functions.count, sizeof *tally->functions);
    tally->lines = xcalloc(profile->lines.count, sizeof *tally->lines);
    tally->files = xcalloc(profile->files.count, sizeof *tally->files);
    tally->has_lines = profile->lines.count > 0;
    add_self_costs(tally, profile, scope, charges);
    tally->whole = whole_of(measured, scope, tally->listed);

    tally->from_stacks = measured->frames.count == 0 && measured->samples.count > 0;
    /* A stated total cannot be narrowed to one bucket. */
    tally->has_totals =
        tally->from_stacks || (measured->function_totals.count && scope->bucket == NO_BUCKET);
    if (tally->from_stacks)
        add_totals_from_stacks(tally, run, scope, charges);
    else
        take_stated_totals(tally, profile);
    /* Cost that is shared out along edges is an estimate, and may overshoot. */
    for (function_id id = 0; scope->mine && id < profile->functions.count; id++)
        if (tally->functions[id].total < tally->functions[id].self)
            tally->functions[id].total = tally->functions[id].self;
    return tally;
}

void tally_free(struct tally *tally)
{
    if (!tally)
        return;
    free(tally->functions);
    free(tally->lines);
    free(tally->files);
    free(tally);
}
