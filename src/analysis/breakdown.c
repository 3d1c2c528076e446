#include "analysis/breakdown.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/tally.h"

/* The charges of one row that fall in one bucket. */
struct group {
    double amount, largest_amount;
    enum bucket bucket;
    uint32_t row, largest_charge;
    uint32_t next_of_row; /* a row has one for each of its buckets, so the chain is short */
};

typedef ARRAY(struct group) group_list;
typedef uint32_t row_finder(const struct profile *profile, const struct charge *charge);

static uint32_t function_of(const struct profile *profile, const struct charge *charge)
{
    (void)profile;
    return charge->function;
}

static uint32_t anchor_of(const struct profile *profile, const struct charge *charge)
{
    (void)profile;
    return charge->anchor;
}

static uint32_t line_of(const struct profile *profile, const struct charge *charge)
{
    (void)profile;
    return charge->line;
}

static group_list group_charges(const struct profile *profile, const struct scope *scope,
                                charge_list charges, row_finder *row_of, size_t row_count)
{
    group_list groups = { 0 };
    ARRAY_RESERVE(groups, charges.count);
    uint32_t *first_of_row = ids_new(row_count);
    for (uint32_t id = 0; id < charges.count; id++) {
        const struct charge *charge = &charges.items[id];
        uint32_t row = row_of(profile, charge);
        if (row == NO_ID || !scope_has_charge(scope, charge))
            continue;
        uint32_t at = first_of_row[row];
        enum bucket bucket = charge->placement.bucket;
        while (at != NO_ID && groups.items[at].bucket != bucket)
            at = groups.items[at].next_of_row;
        if (at == NO_ID) {
            at = (uint32_t)groups.count;
            ARRAY_PUSH(groups,
                       (struct group){ 0, charge->amount, bucket, row, id, first_of_row[row] });
            first_of_row[row] = at;
        }
        struct group *group = &groups.items[at];
        group->amount += charge->amount;
        if (charge->amount > group->largest_amount) {
            group->largest_amount = charge->amount;
            group->largest_charge = id;
        }
    }
    free(first_of_row);
    return groups;
}

static uint32_t *leading_charges(const struct profile *profile, const struct scope *scope,
                                 charge_list charges, row_finder *row_of, size_t row_count)
{
    group_list groups = group_charges(profile, scope, charges, row_of, row_count);
    uint32_t *leaders = ids_new(row_count);
    for (uint32_t id = 0; id < groups.count; id++) {
        uint32_t *leader = &leaders[groups.items[id].row];
        if (*leader == NO_ID || groups.items[id].amount > groups.items[*leader].amount)
            *leader = id;
    }
    for (size_t row = 0; row < row_count; row++)
        if (leaders[row] != NO_ID)
            leaders[row] = groups.items[leaders[row]].largest_charge;
    free(groups.items);
    return leaders;
}

static void find_hotspots(struct breakdown *breakdown, const struct profile *profile,
                          const struct scope *scope)
{
    group_list groups =
        group_charges(profile, scope, breakdown->charges, anchor_of, profile->functions.count);
    ARRAY_RESERVE(breakdown->hotspots, groups.count);
    for (size_t i = 0; i < groups.count; i++) {
        struct group group = groups.items[i];
        struct placement placement = breakdown->charges.items[group.largest_charge].placement;
        ARRAY_PUSH(breakdown->hotspots, (struct hotspot){ group.row, placement, group.amount });
    }
    free(groups.items);
}

static void add_to_family(struct breakdown *breakdown, const struct charge *charge)
{
    struct placement placement = charge->placement;
    for (size_t i = 0; i < breakdown->families.count; i++) {
        struct family_cost *known = &breakdown->families.items[i];
        if (known->bucket == placement.bucket &&
            (known->family == placement.family || strcmp(known->family, placement.family) == 0)) {
            known->amount += charge->amount;
            return;
        }
    }
    ARRAY_PUSH(breakdown->families,
               (struct family_cost){ placement.bucket, placement.family, charge->amount });
}

static int by_family_cost(const void *left, const void *right)
{
    const struct family_cost *a = left, *b = right;
    return a->amount != b->amount ? ORDER(b->amount, a->amount) : strcmp(a->family, b->family);
}

static void add_charge(struct breakdown *breakdown, const struct scope *scope,
                       const struct charge *charge)
{
    enum bucket bucket = charge->placement.bucket;
    breakdown->all_threads += charge->amount;
    if (charge->thread != NO_ID) {
        breakdown->threads[charge->thread].amount += charge->amount;
        if (bucket != NO_BUCKET)
            breakdown->threads[charge->thread].buckets[bucket] += charge->amount;
    }
    if (!scope_has_thread(scope, charge->thread))
        return;
    breakdown->listed += charge->amount;
    if (bucket != NO_BUCKET) {
        breakdown->buckets[bucket] += charge->amount;
        add_to_family(breakdown, charge);
    }
}

struct breakdown breakdown_new(const struct run *run, const struct scope *scope, metric_id metric,
                               charge_list charges)
{
    const struct profile *profile = run->profile;
    struct breakdown breakdown = {
        .metric = metric,
        .scheme = classification_scheme(run->classification),
        .threads = xcalloc(profile->threads.count, sizeof *breakdown.threads),
        .charges = charges,
        .function_charges =
            leading_charges(profile, scope, charges, function_of, profile->functions.count),
        .line_charges = leading_charges(profile, scope, charges, line_of, profile->lines.count),
        .file_charges = leading_charges(profile, scope, charges, charge_file, profile->files.count),
    };
    for (size_t i = 0; i < charges.count; i++)
        add_charge(&breakdown, scope, &charges.items[i]);
    breakdown.whole = whole_of(&profile->metrics.items[metric], scope, breakdown.listed);
    ARRAY_SORT(breakdown.families, by_family_cost);
    find_hotspots(&breakdown, profile, scope);
    return breakdown;
}

void breakdown_free(struct breakdown *breakdown)
{
    free(breakdown->families.items);
    free(breakdown->hotspots.items);
    free(breakdown->threads);
    free(breakdown->charges.items);
    free(breakdown->function_charges);
    free(breakdown->line_charges);
    free(breakdown->file_charges);
}
