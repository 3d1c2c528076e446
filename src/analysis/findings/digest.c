#include "analysis/findings/digest.h"

#include <stdlib.h>

#include "analysis/tally.h"

static bool part_has(struct part part, const struct placement *placement)
{
    return (part.buckets & ONLY(placement->bucket)) &&
           (!part.rule || part.rule == placement->rule) &&
           (!part.family || strcmp(part.family, placement->family) == 0);
}

static void add_to_group(struct digest *digest, struct id_table *index, const struct charge *charge)
{
    struct placement placement = charge->placement;
    uint64_t hash =
        hash_mix((uintptr_t)placement.rule * 31 + (uintptr_t)placement.family + placement.bucket);
    struct id_search search = id_search_start(hash);
    for (uint32_t id; (id = id_table_next(index, &search)) < digest->groups.count;) {
        struct group *known = &digest->groups.items[id];
        if (known->placement.rule == placement.rule &&
            known->placement.family == placement.family &&
            known->placement.bucket == placement.bucket) {
            known->amount += charge->amount;
            return;
        }
    }
    id_table_add(index, hash, (uint32_t)digest->groups.count);
    ARRAY_PUSH(digest->groups, (struct group){ placement, charge->amount });
}

/* A flag for each thread. A user who chose nothing but parked threads wants to hear of them. */
static bool *find_left_out_threads(struct digest *digest)
{
    const struct analysis *analysis = digest->analysis;
    size_t count = digest->profile->threads.count;
    bool *is_left_out = xcalloc(count, sizeof *is_left_out);
    for (thread_id id = 0; id < count; id++) {
        if (!scope_has_thread(&analysis->scope, id))
            continue;
        is_left_out[id] =
            digest_is_of_time(digest) && thread_is_parked(analysis->run->classification, id);
        digest->parked_threads += is_left_out[id];
        digest->working_threads += !is_left_out[id];
    }
    if (digest->working_threads == 0) {
        memset(is_left_out, 0, count * sizeof *is_left_out);
        digest->working_threads = digest->parked_threads;
        digest->parked_threads = 0;
    }
    return is_left_out;
}

static bool waits_on_lock(const struct charge *charge)
{
    return part_has((struct part){ ONLY(BUCKET_IO_WAIT), "lock" }, &charge->placement);
}

/* A thread that prepares work and then joins its workers would count their time a second time.
 * Where several threads mostly wait on locks, they may be queueing for one, and that must show. */
static thread_id find_supervisor(const struct digest *digest, const bool *is_left_out)
{
    if (digest->working_threads < 2 || !digest_is_of_time(digest))
        return NO_ID;
    struct {
        double whole, on_locks, work;
    } *times = xcalloc(digest->profile->threads.count, sizeof *times);
    for (size_t i = 0; i < digest->charges.count; i++) {
        const struct charge *charge = &digest->charges.items[i];
        thread_id id = charge->thread;
        if (id == NO_ID || is_left_out[id] || !scope_has_thread(&digest->analysis->scope, id))
            continue;
        times[id].whole += charge->amount;
        times[id].on_locks += waits_on_lock(charge) ? charge->amount : 0;
        times[id].work += charge->placement.bucket == BUCKET_IO_WAIT ? 0 : charge->amount;
    }
    thread_id found = NO_ID;
    size_t candidates = 0;
    double others_work = 0;
    for (thread_id id = 0; id < digest->profile->threads.count; id++) {
        if (times[id].on_locks > times[id].whole / 2) {
            found = id;
            candidates++;
        } else {
            others_work += times[id].work;
        }
    }
    bool supervises = candidates == 1 && others_work >= times[found].on_locks / 2;
    free(times);
    return supervises ? found : NO_ID;
}

/* The breakdown has classified them already, as a rule. */
static charge_list charges_on_my_code(const struct analysis *analysis, metric_id metric)
{
    const charge_list *known = &analysis->breakdown.charges;
    if (analysis->breakdown.metric != metric || known->count == 0)
        return collect_charges(analysis->run, metric, true);
    charge_list charges = { .count = known->count };
    memcpy(ARRAY_RESERVE(charges, known->count), known->items, known->count * sizeof *known->items);
    if (!analysis->scope.mine)
        move_to_my_code(analysis->run, metric, &charges);
    return charges;
}

struct digest digest_of_metric(const struct analysis *analysis, size_t input, metric_id metric)
{
    struct digest digest = {
        .analysis = analysis,
        .profile = analysis->profile,
        .input = input,
        .metric = &analysis->profile->metrics.items[metric],
        .scheme = classification_scheme(analysis->run->classification),
        .charges = charges_on_my_code(analysis, metric),
        .sought = xcalloc(1, sizeof *digest.sought),
    };
    bool *is_left_out = find_left_out_threads(&digest);
    digest.supervisor = find_supervisor(&digest, is_left_out);
    struct id_table index = { 0 };
    size_t kept = 0;
    for (size_t i = 0; i < digest.charges.count; i++) {
        struct charge charge = digest.charges.items[i];
        if (!scope_has_thread(&analysis->scope, charge.thread))
            continue;
        digest.listed += charge.amount;
        if (charge.placement.bucket != NO_BUCKET)
            digest.buckets[charge.placement.bucket] += charge.amount;
        if (charge.thread != NO_ID &&
            (is_left_out[charge.thread] ||
             (charge.thread == digest.supervisor && waits_on_lock(&charge))))
            continue;
        digest.working += charge.amount;
        add_to_group(&digest, &index, &charge);
        digest.charges.items[kept++] = charge;
    }
    digest.charges.count = kept;
    digest.whole = whole_of(digest.metric, &analysis->scope, digest.listed);
    id_table_free(&index);
    free(is_left_out);
    return digest;
}

struct digest digest_new(const struct analysis *analysis, size_t input)
{
    const struct profile *profile = analysis->profile;
    metric_id time = profile_metric_with_role(profile, ROLE_TIME);
    return digest_of_metric(analysis, input,
                            time == NO_ID ? profile->recording.default_metric : time);
}

void digest_free(struct digest *digest)
{
    free(digest->charges.items);
    free(digest->groups.items);
    free(digest->sought->items);
    free(digest->sought);
}

double digest_share(const struct digest *digest, struct part part)
{
    double amount = 0;
    for (size_t i = 0; i < digest->groups.count; i++)
        if (part_has(part, &digest->groups.items[i].placement))
            amount += digest->groups.items[i].amount;
    return percent_of(amount, digest->working);
}

const char *main_family(const struct digest *digest, struct part part)
{
    struct group largest = { .placement.family = "" };
    for (size_t i = 0; i < digest->groups.count; i++) {
        struct group group = digest->groups.items[i];
        if (part_has(part, &group.placement) && group.amount > largest.amount)
            largest = group;
    }
    return largest.placement.family;
}

/* Gives the row with the largest sum, or NO_ID, and frees the sums. */
static uint32_t take_largest(double *sums, size_t count, double *amount)
{
    uint32_t largest = NO_ID;
    *amount = 0;
    for (uint32_t row = 0; row < count; row++) {
        if (sums[row] > *amount) {
            *amount = sums[row];
            largest = row;
        }
    }
    free(sums);
    return largest;
}

static double share_of_run(const struct digest *digest, double amount)
{
    return percent_of(amount, digest->whole - (digest->listed - digest->working));
}

static struct culprit culprit_in(const struct digest *digest, struct part part,
                                 function_id function)
{
    const struct profile *profile = digest->profile;
    struct culprit culprit = { place_of_function(profile, function),
                               .placement = { NO_BUCKET, NO_ID, "" } };
    double *sums = xcalloc(profile->lines.count, sizeof *sums), largest = 0;
    for (size_t i = 0; i < digest->charges.count; i++) {
        const struct charge *charge = &digest->charges.items[i];
        if (charge->function != function || !part_has(part, &charge->placement))
            continue;
        culprit.amount += charge->amount;
        if (charge->line != NO_ID)
            sums[charge->line] += charge->amount;
        if (charge->amount > largest) {
            largest = charge->amount;
            culprit.placement = charge->placement;
        }
    }
    line_id line = take_largest(sums, profile->lines.count, &culprit.amount_on_line);
    if (line != NO_ID) {
        culprit.place.file = profile->lines.items[line].file;
        culprit.place.line = profile->lines.items[line].number;
    }
    if (function == NO_ID)
        culprit.amount = culprit.amount_on_line;
    culprit.share = share_of_run(digest, culprit.amount);
    return culprit;
}

/* A line outside any function, as Scalene gives a script's top level, can be the culprit too. */
static struct culprit seek_culprit(const struct digest *digest, struct part part)
{
    size_t count = digest->profile->functions.count;
    double *sums = xcalloc(count, sizeof *sums), outside = 0, most;
    for (size_t i = 0; i < digest->charges.count; i++) {
        const struct charge *charge = &digest->charges.items[i];
        if (part_has(part, &charge->placement))
            *(charge->function == NO_ID ? &outside : &sums[charge->function]) += charge->amount;
    }
    struct culprit best = culprit_in(digest, part, take_largest(sums, count, &most));
    if (outside <= most)
        return best;
    struct culprit loose = culprit_in(digest, part, NO_ID);
    return loose.amount > best.amount ? loose : best;
}

struct culprit find_culprit(const struct digest *digest, struct part part)
{
    for (size_t i = 0; i < digest->sought->count; i++) {
        struct part known = digest->sought->items[i].part;
        if (known.buckets == part.buckets && known.family == part.family && known.rule == part.rule)
            return digest->sought->items[i].culprit;
    }
    ARRAY_PUSH(*digest->sought, (struct sought_culprit){ part, seek_culprit(digest, part) });
    return ARRAY_LAST(*digest->sought).culprit;
}

struct culprit find_hottest_line(const struct digest *digest)
{
    const struct profile *profile = digest->profile;
    double *sums = xcalloc(profile->lines.count, sizeof *sums);
    for (size_t i = 0; i < digest->charges.count; i++)
        if (digest->charges.items[i].line != NO_ID)
            sums[digest->charges.items[i].line] += digest->charges.items[i].amount;
    struct culprit culprit = { .placement = { NO_BUCKET, NO_ID, "" } };
    culprit.place =
        place_of_line(profile, take_largest(sums, profile->lines.count, &culprit.amount));
    culprit.amount_on_line = culprit.amount;
    culprit.share = share_of_run(digest, culprit.amount);
    return culprit;
}

double function_cost(const struct digest *digest, function_id function, struct part part)
{
    double amount = 0;
    for (size_t i = 0; i < digest->charges.count; i++) {
        const struct charge *charge = &digest->charges.items[i];
        if (charge->function == function && part_has(part, &charge->placement))
            amount += charge->amount;
    }
    return amount;
}
