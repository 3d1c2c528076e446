/* Where a profile names no native code, the text of a line may show what it calls. */
#include <stdlib.h>

#include "analysis/classify/classification.h"
#include "analysis/classify/lookup.h"
#include "analysis/classify/reasons.h"

/* Below this share of the time, a line is not worth opening a file for. */
static const double WORTH_READING = 0.005;

static bool is_import_statement(struct span code)
{
    code = span_trim(code);
    return span_starts_with(code, "import ") ||
           (span_starts_with(code, "from ") && span_contains(code, " import"));
}

static double add_cost(const struct profile *profile, double *costs, frame_id frame, double amount)
{
    if (!(amount > 0))
        return 0;
    line_id line = profile->frames.items[frame].line;
    if (line != NO_ID)
        costs[line] += amount;
    return amount;
}

/* Fills in the self time of each line, and returns the whole. */
static double sum_line_costs(const struct profile *profile, double *costs)
{
    const struct metric *time = time_metric(profile);
    double whole = 0;
    for (frame_id frame = 0; frame < time->frames.count; frame++)
        whole += add_cost(profile, costs, frame, time->frames.items[frame]);
    for (size_t i = 0; time->frames.count == 0 && i < time->samples.count; i++) {
        stack_id stack = profile->samples.items[i].stack;
        if (stack != NO_ID)
            whole += add_cost(profile, costs, profile->stacks.items[stack].frame,
                              time->samples.items[i]);
    }
    return whole;
}

static struct span text_on_disk(struct sources *sources, struct line line)
{
    const struct source *source = sources_text(sources, line.file);
    if (source->warning || line.number == 0 || line.number > source->lines.count ||
        !source->lines.items[line.number - 1].start)
        return SPAN("");
    return source->lines.items[line.number - 1];
}

const struct rule **read_line_rules(const struct classification *classification,
                                    struct sources *sources)
{
    const struct profile *profile = classification->profile;
    const struct rule **rules = xcalloc(profile->lines.count, sizeof(const struct rule *));
    double *costs = xcalloc(profile->lines.count, sizeof *costs);
    double whole = sum_line_costs(profile, costs);
    for (line_id id = 0; id < profile->lines.count; id++) {
        struct line line = profile->lines.items[id];
        struct span code = span_of(profile_embedded_line(profile, line.file, line.number));
        if (code.length == 0 && sources && costs[id] > WORTH_READING * whole)
            code = text_on_disk(sources, line);
        if (code.length)
            rules[id] = is_import_statement(code)
                            ? &reasons[REASON_IMPORT_STATEMENT]
                            : rule_for_source_line(classification->rules, code);
    }
    free(costs);
    return rules;
}
