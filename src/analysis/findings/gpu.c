/* How busy a GPU was, and what kept it from being busier. */
#include <math.h>
#include <stdlib.h>

#include "analysis/findings/situation.h"
#include "analysis/findings/wording.h"
#include "analysis/limit.h"

#define TINY_KERNEL_SECONDS 10e-6 /* about what one launch costs the host */

enum { IDLE_BELOW = 50, BUSY_FROM = 80, MANY_KERNELS = 50 };

static double busy_share(const struct digest *digest)
{
    const struct recording *recording = &digest->profile->recording;
    if (!(recording->gpu_window > 0))
        return NAN;
    return fmin(100, percent_of(recording->gpu_busy, recording->gpu_window));
}

static double share_of_trace(const struct digest *digest, double seconds)
{
    return fmin(100, percent_of(seconds, digest->profile->recording.gpu_window));
}

void judge_gpu(struct situation *situation)
{
    double busy = 0;
    for (size_t i = 0; i < situation->digests.count; i++)
        busy += busy_share(&situation->digests.items[i]) / (double)situation->digests.count;
    bool is_busy = reaches(busy, BUSY_FROM), is_idle = !reaches(busy, IDLE_BELOW);
    struct verdict *verdict = &situation->findings->verdict;
    verdict->title = is_busy ? "GPU-BOUND" : is_idle ? "GPU MOSTLY IDLE" : "GPU PARTLY IDLE";
    verdict->figure = xasprintf("busy %s of the time", percent_words(busy).text);
    verdict->meaning =
        xstrdup(is_busy   ? "The device sets the pace; faster host code will not help."
                : is_idle ? "The device waits for work; faster kernels will gain little."
                          : "Both the kernels and the gaps between them matter.");
    verdict->bucket = is_idle ? BUCKET_HOST : BUCKET_GPU_KERNELS;
}

static struct advice *advise_about(struct situation *situation, const struct digest *digest,
                                   const char *id, double impact, enum bucket bucket)
{
    struct advice *advice = advise(situation, digest, id, impact, CONFIDENCE_MEDIUM);
    advice->bucket = bucket;
    advice->evidence = EVIDENCE_BUCKET;
    return advice;
}

static void advise_on_idling(struct situation *situation, const struct digest *host)
{
    double busy = busy_share(host);
    if (reaches(busy, BUSY_FROM))
        return;
    struct culprit culprit = find_culprit(host, (struct part){ ONLY(BUCKET_HOST) });
    struct advice *advice = advise_about(situation, host, "feed-gpu", 100 - busy, BUCKET_HOST);
    advice->confidence = reaches(busy, IDLE_BELOW) ? CONFIDENCE_MEDIUM : CONFIDENCE_HIGH;
    point_at_place(advice, culprit.place);
    advice->action = xstrdup("Keep the GPU fed");
    const struct recording *recording = &host->profile->recording;
    struct buffer why = { 0 };
    buffer_printf(&why, "It had work for %s of %s. ",
                  format_amount(recording->gpu_busy, UNIT_SECONDS).text,
                  format_amount(recording->gpu_window, UNIT_SECONDS).text);
    if (culprit.amount > 0)
        buffer_printf(&why, "The host spent longest in %s. ",
                      place_words(host->profile, culprit.place).text);
    buffer_add_text(&why,
                    "Skip the warm-up when tracing; then load data ahead, in larger batches.");
    advice->why = buffer_release(&why);
}

struct kernel_counts {
    double all, tiny;
    size_t commonest; /* the operation with the most tiny runs */
};

static double count_tiny_runs(const struct operation *operation)
{
    if (operation->durations.count == 0)
        return operation->total < TINY_KERNEL_SECONDS * operation->count ? operation->count : 0;
    size_t tiny = 0;
    while (tiny < operation->durations.count &&
           operation->durations.items[tiny] < TINY_KERNEL_SECONDS)
        tiny++;
    return (double)tiny;
}

static struct kernel_counts count_kernels(const struct profile *profile)
{
    struct string_pool kernels = { 0 };
    for (function_id id = 0; id < profile->functions.count; id++)
        if (profile->functions.items[id].kind == FUNCTION_GPU_KERNEL)
            string_pool_intern(&kernels, span_of(profile_function_name(profile, id)));
    struct kernel_counts counts = { 0 };
    double most = 0;
    for (size_t i = 0; i < profile->operations.count; i++) {
        const struct operation *operation = &profile->operations.items[i];
        if (string_pool_find(&kernels, span_of(operation->name)) == NO_ID)
            continue;
        double tiny = count_tiny_runs(operation);
        counts.all += operation->count;
        counts.tiny += tiny;
        if (tiny > most) {
            most = tiny;
            counts.commonest = i;
        }
    }
    string_pool_free(&kernels);
    return counts;
}

static void advise_on_tiny_kernels(struct situation *situation, const struct digest *host)
{
    struct kernel_counts counts = count_kernels(host->profile);
    if (counts.tiny < MANY_KERNELS || counts.tiny * 2 < counts.all)
        return;
    struct advice *advice =
        advise_about(situation, host, "fuse-kernels",
                     share_of_trace(host, counts.tiny * TINY_KERNEL_SECONDS), BUCKET_GPU_KERNELS);
    point_at_row(advice, EVIDENCE_OPERATION, counts.commonest);
    advice->action = xstrdup("Launch fewer, larger kernels");
    advice->why = xasprintf("%s of %s kernels ran for under 10 us, about what a launch costs. Fuse "
                            "them with torch.compile or CUDA graphs, or raise the batch size.",
                            count_words(counts.tiny).text, count_words(counts.all).text);
}

/* A host that waits for a busy device loses nothing. */
static void advise_on_synchronising(struct situation *situation, const struct digest *host)
{
    double seconds = host->buckets[BUCKET_SYNCHRONISATION], share = share_of_trace(host, seconds);
    if (!reaches(share, 10) || reaches(busy_share(host), BUSY_FROM))
        return;
    struct culprit culprit = find_culprit(host, (struct part){ ONLY(BUCKET_SYNCHRONISATION) });
    struct advice *advice =
        advise_about(situation, host, "synchronise-less", fmin(share, 100 - busy_share(host)),
                     BUCKET_SYNCHRONISATION);
    point_at_place(advice, culprit.place);
    advice->action = xstrdup("Wait for the GPU less often");
    advice->why = xasprintf("The host waited %s, longest in %s, and queued nothing meanwhile. Keep "
                            ".item(), .cpu() and synchronize() out of the loop.",
                            format_amount(seconds, UNIT_SECONDS).text,
                            place_words(host->profile, culprit.place).text);
}

/* The impact of a share of the GPU's time is only that share of the time that it was busy. */
static void advise_on_copies(struct situation *situation, const struct digest *device)
{
    struct part copies = { ONLY(BUCKET_GPU_COPIES) };
    double share = digest_share(device, copies);
    if (!reaches(share, 20))
        return;
    struct advice *advice = advise_about(situation, device, "copy-less",
                                         share * busy_share(device) / 100, BUCKET_GPU_COPIES);
    point_at_place(advice, find_culprit(device, copies).place);
    advice->action = xstrdup("Copy less to and from the GPU");
    advice->why =
        xasprintf("Copies take %s of the GPU's time (%s). Keep tensors on the device, and "
                  "use pinned memory with non_blocking=True.",
                  percent_words(share).text,
                  format_amount(device->buckets[BUCKET_GPU_COPIES], UNIT_SECONDS).text);
}

static void advise_on_top_kernels(struct situation *situation, const struct digest *device)
{
    struct culprit culprit = find_culprit(device, (struct part){ ONLY(BUCKET_GPU_KERNELS) });
    if (!reaches(busy_share(device), IDLE_BELOW) || !reaches(culprit.share, 20))
        return;
    struct advice *advice =
        advise_about(situation, device, "fix-gpu-hotspot", culprit.share * busy_share(device) / 100,
                     BUCKET_GPU_KERNELS);
    point_at_place(advice, culprit.place);
    advice->action =
        xasprintf("Cut the GPU work of %s", subject_words(device->profile, culprit.place).text);
    advice->why = xasprintf("It takes %s. Try lower precision, a fused operator or smaller shapes.",
                            cost_words(device, culprit).text);
}

void advise_on_gpu(struct situation *situation, const struct digest *digest)
{
    advise_on_idling(situation, digest);
    advise_on_tiny_kernels(situation, digest);
    advise_on_synchronising(situation, digest);
    metric_id metric = profile_metric_with_role(digest->profile, ROLE_GPU_TIME);
    if (metric == NO_ID)
        return;
    struct digest device = digest_of_metric(digest->analysis, digest->input, metric);
    advise_on_copies(situation, &device);
    advise_on_top_kernels(situation, &device);
    digest_free(&device);
}
