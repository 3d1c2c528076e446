#include "report/gate.h"

#include <math.h>

#include "base/buffer.h"

enum { MOST_LEAKS_NAMED = 10 };

static bool can_tell_python_share(const struct analysis *analysis, struct error *err)
{
    const struct tally *time = analysis->by_role[ROLE_TIME];
    const char *lack = analysis->breakdown.scheme != SCHEME_PYTHON ? "does not show Python's share"
                       : !time || !(time->listed > 0)              ? "holds no time"
                                                                   : NULL;
    return !lack || fail(err, 0,
                         "%s: --fail-if-python-cpu-over cannot be answered, since this profile %s; "
                         "record one with cProfile, py-spy or Scalene",
                         analysis->run->name, lack);
}

static bool can_tell_leaks(const struct analysis *analysis, struct error *err)
{
    return looked_for_leaks(analysis->profile) ||
           fail(err, 0,
                "%s: --fail-if-leak cannot be answered, since %s; record with Scalene: "
                "hotline record --with scalene --memory -- COMMAND",
                analysis->run->name,
                analysis->by_role[ROLE_PEAK_MEMORY] || analysis->by_role[ROLE_LIVE_MEMORY] ||
                        analysis->by_role[ROLE_ALLOCATED]
                    ? "its profiler measures memory but does not look for leaks"
                    : "no memory was measured");
}

/* With enough decimals to show that it is over. */
static void add_python_reason(struct gate *gate)
{
    int decimals = 1;
    while (decimals < 9 && gate->python_cpu - gate->limit < pow(10, -decimals))
        decimals++;
    string_list_add(&gate->reasons, "python-cpu is %.*f%% of the time, over the limit of %g%%",
                    decimals, gate->python_cpu, gate->limit);
}

static void add_leak_reasons(struct gate *gate, const struct run *run)
{
    const struct profile *profile = run->profile;
    for (size_t i = 0; i < profile->leaks.count && i < MOST_LEAKS_NAMED; i++) {
        struct place place = place_of_line(profile, profile->leaks.items[i].line);
        string_list_add(&gate->reasons, "%s has a likely leak at %s:%u (%.0f%% sure)", run->name,
                        profile_path(profile, place.file), (unsigned)place.line,
                        100 * profile->leaks.items[i].likelihood);
    }
    if (profile->leaks.count > MOST_LEAKS_NAMED)
        string_list_add(&gate->reasons, "%s has %zu more likely leaks", run->name,
                        profile->leaks.count - MOST_LEAKS_NAMED);
}

bool gate_judge(struct gate *gate, const struct analysis *const *analyses, size_t count,
                const struct findings *findings, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        if ((!isnan(gate->limit) && !can_tell_python_share(analyses[i], err)) ||
            (gate->forbids_leaks && !can_tell_leaks(analyses[i], err)))
            return false;

    /* Rounding can leave a share just over 100, or over a limit that it equals. */
    gate->python_cpu =
        findings->scheme == SCHEME_PYTHON ? findings->shares[BUCKET_PYTHON_CPU] : NAN;
    if (gate->python_cpu > gate->limit + 1e-9)
        add_python_reason(gate);
    for (size_t i = 0; i < count && gate->forbids_leaks; i++)
        add_leak_reasons(gate, analyses[i]->run);
    return true;
}

char *describe_pass(const struct gate *gate)
{
    struct buffer text = { 0 };
    if (!isnan(gate->limit))
        buffer_printf(&text, "python-cpu is %.1f%% of the time, within the limit of %g%%%s",
                      gate->python_cpu, gate->limit, gate->forbids_leaks ? "; " : "");
    if (gate->forbids_leaks)
        buffer_add_text(&text, "no likely leak was found");
    return buffer_release(&text);
}
