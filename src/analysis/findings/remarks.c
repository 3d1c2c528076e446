/* Remarks on a whole run. They have no impact, and so follow the ranked advice. */
#include <math.h>
#include <stdlib.h>

#include "analysis/findings/situation.h"
#include "analysis/findings/wording.h"
#include "analysis/limit.h"

enum { MOST_LEAKS = 3, MANY_FILES = 50 };

/* For each line, whatever the user chose to look at; NULL when the role was not measured so. */
static double *figures_by_line(const struct profile *profile, enum role role)
{
    metric_id metric = profile_metric_with_role(profile, role);
    if (metric == NO_ID || profile->metrics.items[metric].frames.count == 0)
        return NULL;
    const figures *amounts = &profile->metrics.items[metric].frames;
    double *sums = xcalloc(profile->lines.count, sizeof *sums);
    for (frame_id id = 0; id < amounts->count; id++) {
        line_id line = profile->frames.items[id].line;
        if (line != NO_ID)
            sums[line] = role_combine(role, sums[line], amounts->items[id]);
    }
    return sums;
}

struct sized_leak {
    struct leak leak;
    double allocated;
};

static int by_size(const void *left, const void *right)
{
    const struct sized_leak *a = left, *b = right;
    return a->allocated != b->allocated ? ORDER(b->allocated, a->allocated)
                                        : ORDER(a->leak.line, b->leak.line);
}

/* Scalene's velocity is not the rate of the leak, so the size is given by what was allocated. */
static void remark_on_leak(struct situation *situation, const struct digest *digest,
                           struct sized_leak sized)
{
    struct place place = place_of_line(digest->profile, sized.leak.line);
    struct advice *advice =
        advise(situation, digest, "leak", NAN,
               sized.leak.likelihood >= 0.95 ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM);
    point_at_place(advice, place);
    advice->action = xasprintf("Stop the leak in %s", subject_words(digest->profile, place).text);
    struct buffer why = { 0 };
    buffer_printf(&why, "%s likely. %s ", percent_words(sized.leak.likelihood * 100).text,
                  location_words(digest->profile, place).text);
    if (sized.allocated > 0)
        buffer_printf(&why, "allocated %s, and ", format_amount(sized.allocated, UNIT_BYTES).text);
    buffer_add_text(&why,
                    "is not seen to free its memory. Look for a list or cache that only grows.");
    advice->why = buffer_release(&why);
}

static void remark_on_leaks(struct situation *situation, const struct digest *digest)
{
    const struct profile *profile = digest->profile;
    double *allocated = profile->leaks.count ? figures_by_line(profile, ROLE_ALLOCATED) : NULL;
    ARRAY(struct sized_leak) leaks = { 0 };
    for (size_t i = 0; i < profile->leaks.count; i++) {
        struct leak leak = profile->leaks.items[i];
        ARRAY_PUSH(leaks, (struct sized_leak){ leak, allocated ? allocated[leak.line] : 0 });
    }
    ARRAY_SORT(leaks, by_size);
    for (size_t i = 0; i < leaks.count && i < MOST_LEAKS; i++)
        remark_on_leak(situation, digest, leaks.items[i]);
    free(leaks.items);
    free(allocated);
}

/* The line with the largest figure, or NO_ID. Frees the figures. */
static line_id take_largest_line(const struct profile *profile, double *by_line, double *largest)
{
    line_id found = NO_ID;
    *largest = 0;
    for (line_id line = 0; by_line && line < profile->lines.count; line++) {
        if (by_line[line] > *largest) {
            *largest = by_line[line];
            found = line;
        }
    }
    free(by_line);
    return found;
}

static void remark_on_peak(struct situation *situation, const struct digest *digest)
{
    const struct profile *profile = digest->profile;
    double peak = profile->recording.peak_memory, held;
    if (!exceeds(peak / MEGABYTE, 1000))
        return;
    line_id line = take_largest_line(profile, figures_by_line(profile, ROLE_PEAK_MEMORY), &held);
    struct advice *advice = advise(situation, digest, "high-peak", NAN, CONFIDENCE_HIGH);
    point_at_place(advice, place_of_line(profile, line));
    advice->action = xstrdup("Bring the memory peak down");
    struct buffer why = { 0 };
    buffer_printf(&why, "It reached %s", format_amount(peak, UNIT_BYTES).text);
    if (line != NO_ID)
        buffer_printf(&why, ", and %s alone held %s", place_words(profile, advice->place).text,
                      format_amount(held, UNIT_BYTES).text);
    buffer_add_text(&why, ". Stream the data, or work on it in chunks.");
    advice->why = buffer_release(&why);
}

static void remark_on_hot_line(struct situation *situation, const struct digest *digest)
{
    /* PyTorch gives each function one line, which stands for all of it. */
    if (digest->profile->recording.recorder == RECORDER_PYTORCH)
        return;
    struct culprit culprit = find_hottest_line(digest);
    if (!digest_is_of_time(digest) || !exceeds(culprit.share, 30))
        return;
    struct advice *advice = advise(situation, digest, "hot-line", NAN, CONFIDENCE_HIGH);
    point_at_place(advice, culprit.place);
    advice->action =
        xasprintf("Look closely at %s", location_words(digest->profile, culprit.place).text);
    advice->why = xasprintf("This one line takes %s.", cost_words(digest, culprit).text);
}

/* Scalene's figure is how busy the GPU was during a line, so lines rank by that times their time.
 */
static void remark_on_gpu_use(struct situation *situation, const struct digest *digest)
{
    const struct profile *profile = digest->profile;
    double *busy = figures_by_line(profile, ROLE_GPU_PERCENT), weight;
    if (!busy)
        return;
    double *weights = xcalloc(profile->lines.count, sizeof *weights);
    for (size_t i = 0; i < digest->charges.count; i++) {
        const struct charge *charge = &digest->charges.items[i];
        if (charge->line != NO_ID)
            weights[charge->line] += charge->amount * busy[charge->line];
    }
    line_id line = take_largest_line(profile, weights, &weight);
    if (line == NO_ID)
        line = take_largest_line(profile, figures_by_line(profile, ROLE_GPU_PERCENT), &weight);
    if (line != NO_ID) {
        struct advice *advice = advise(situation, digest, "gpu-in-use", NAN, CONFIDENCE_MEDIUM);
        point_at_place(advice, place_of_line(profile, line));
        advice->action = xstrdup("Profile the GPU work too");
        advice->why =
            xasprintf("The GPU reads %s during %s, and waiting for it counts as CPU time "
                      "here. A torch.profiler trace shows its kernels.",
                      percent_words(busy[line]).text, place_words(profile, advice->place).text);
    }
    free(busy);
}

/* Libraries' files do not count: importing one large package brings in hundreds. */
static size_t count_own_files(const struct digest *digest)
{
    const struct profile *profile = digest->profile;
    bool *is_own = xcalloc(profile->files.count, sizeof *is_own);
    for (function_id id = 0; id < profile->functions.count; id++)
        if (digest->analysis->run->is_mine[id] && profile->functions.items[id].file != NO_ID)
            is_own[profile->functions.items[id].file] = true;
    size_t count = 0;
    for (file_id file = 0; file < profile->files.count; file++)
        count += is_own[file] || profile->recording.recorder == RECORDER_SCALENE;
    free(is_own);
    return count;
}

static void remark_on_breadth(struct situation *situation, const struct digest *digest)
{
    size_t count = count_own_files(digest);
    if (count <= MANY_FILES)
        return;
    struct advice *advice = advise(situation, digest, "profile-narrowly", NAN, CONFIDENCE_MEDIUM);
    advice->action = xstrdup("Profile more narrowly");
    advice->why = xasprintf("The run covers %s files of yours. A profile of one request or one "
                            "stage will point more sharply.",
                            count_words((double)count).text);
}

void remark_on_run(struct situation *situation, const struct digest *digest)
{
    remark_on_leaks(situation, digest);
    remark_on_peak(situation, digest);
    remark_on_hot_line(situation, digest);
    remark_on_gpu_use(situation, digest);
    remark_on_breadth(situation, digest);
}
