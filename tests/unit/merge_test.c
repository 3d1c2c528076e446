#include "model/merge.h"

#include <math.h>
#include <stdlib.h>

#include "model/builder.h"
#include "support/testing.h"

static struct profile *finished(struct builder *builder)
{
    struct error err;
    struct profile *profile = builder_finish(builder, &err);
    assert_non_null(profile);
    return profile;
}

/* Frees both. */
static struct profile *merged(struct profile *first, struct profile *second)
{
    struct error err;
    struct merger *merger = merger_new();
    assert_true(merger_add(merger, first, &err));
    profile_free(first);
    assert_true(merger_add(merger, second, &err));
    profile_free(second);
    struct profile *sum = merger_finish(merger, &err);
    assert_non_null(sum);
    return sum;
}

static frame_id frame_named(struct builder *builder, struct span name, uint32_t line)
{
    struct function_key key = { .name = name, .file = builder_file(builder, SPAN("a.py")) };
    return builder_frame(builder, builder_function(builder, key), line);
}

static struct profile *random_stacks(uint64_t seed)
{
    struct builder *builder = builder_new();
    metric_id metric = builder_named_metric(builder, SPAN("samples"), UNIT_SAMPLES, ROLE_TIME);
    for (int i = 0; i < 30; i++) {
        struct span thread = { &"xyz"[random_below(&seed, 3)], 1 };
        struct sample sample = { NO_ID, builder_thread(builder, thread, thread, SPAN("p")) };
        for (uint32_t depth = 1 + random_below(&seed, 4); depth > 0; depth--) {
            struct span name = { &"abcd"[random_below(&seed, 4)], 1 };
            frame_id frame = frame_named(builder, name, random_below(&seed, 3));
            sample.stack = builder_stack(builder, sample.stack, frame);
        }
        builder_add_sample(builder, sample, metric, 1 + random_below(&seed, 9));
    }
    return finished(builder);
}

/* Depends on every sample's thread, stack and amount, and on no id. It adds as profiles do. */
static uint64_t fingerprint(const struct profile *profile)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < profile->samples.count; i++) {
        struct sample sample = profile->samples.items[i];
        uint64_t hash = hash_bytes(span_of(profile->threads.items[sample.thread].name));
        for (stack_id id = sample.stack; id != NO_ID; id = profile->stacks.items[id].parent) {
            struct place place = place_of_frame(profile, profile->stacks.items[id].frame);
            hash = hash_mix(hash + place.line) ^
                   hash_bytes(span_of(profile_function_name(profile, place.function)));
        }
        sum += hash * (uint64_t)profile->metrics.items[0].samples.items[i];
    }
    return sum;
}

TEST(order_and_grouping_do_not_matter)
{
    for (uint64_t seed = 1; seed < 90; seed += 3) {
        struct profile *a = random_stacks(seed), *b = random_stacks(seed + 1);
        struct profile *c = random_stacks(seed + 2);
        uint64_t wanted = fingerprint(a) + fingerprint(b) + fingerprint(c);
        struct profile *left = merged(merged(a, b), c);
        struct profile *right =
            merged(random_stacks(seed + 2), merged(random_stacks(seed + 1), random_stacks(seed)));
        assert_int_equal(fingerprint(left), wanted);
        assert_int_equal(fingerprint(right), wanted);
        assert_int_equal(left->samples.count, right->samples.count);
        assert_string_equal(left->threads.items[0].process, "p");
        profile_free(left);
        profile_free(right);
    }
}

static struct profile *one_line(double seconds, double stated, double peak, const char *code)
{
    struct builder *builder = builder_new();
    metric_id time = builder_metric(builder, ROLE_TIME);
    frame_id frame = frame_named(builder, SPAN("f"), 3);
    builder_add_self(builder, frame, time, seconds);
    builder_state_total(builder, time, stated);
    builder_add_self(builder, frame, builder_metric(builder, ROLE_PEAK_MEMORY), peak);
    builder_add_source_line(builder, 0, 3, span_of(code));
    builder_add_leak(builder, (struct leak){ 0, peak / 100, 1 });
    builder_add_memory_point(builder, (struct memory_point){ NO_ID, 1, peak });
    builder_recording(builder)->peak_memory = peak;
    return finished(builder);
}

TEST(time_adds_and_peaks_do_not)
{
    struct profile *sum = merged(one_line(1, 1.5, 70, "x"), one_line(2, NAN, 50, "x"));
    assert_near(sum->metrics.items[0].frames.items[0], 3);
    assert_near(sum->metrics.items[0].stated_total, 3.5);
    assert_near(sum->metrics.items[1].frames.items[0], 70);
    assert_near(sum->recording.peak_memory, 70);
    assert_int_equal(sum->memory_points.count, 1);
    assert_near(sum->memory_points.items[0].bytes, 70);
    assert_int_equal(sum->leaks.count, 1);
    assert_near(sum->leaks.items[0].likelihood, 0.7);
    assert_string_equal(profile_embedded_line(sum, 0, 3), "x");
    profile_free(sum);
}

TEST(differing_source_is_pointed_out)
{
    struct profile *sum = merged(one_line(1, NAN, 1, "y"), one_line(1, NAN, 1, "x"));
    assert_contains(sum->caveats.items[0], "different versions of the source");
    profile_free(sum);
}

static struct profile *one_call(double calls, double seconds)
{
    struct builder *builder = builder_new();
    metric_id time = builder_metric(builder, ROLE_TIME);
    builder_add_self(builder, frame_named(builder, SPAN("f"), 0), time, 0);
    builder_add_self(builder, frame_named(builder, SPAN("g"), 0), time, seconds);
    builder_add_total(builder, 0, time, seconds);
    builder_add_calls(builder, 1, calls);
    builder_add_edge_calls(builder, builder_edge(builder, 0, 1), calls);
    builder_add_edge_cost(builder, 0, time, seconds, seconds);
    return finished(builder);
}

TEST(calls_and_edges_add)
{
    struct profile *sum = merged(one_call(2, 0.5), one_call(5, 1));
    assert_int_equal(sum->edges.count, 1);
    assert_near(sum->edge_calls.items[0], 7);
    assert_near(sum->function_calls.items[1], 7);
    assert_true(isnan(sum->function_calls.items[0]));
    assert_near(sum->metrics.items[0].edge_totals.items[0], 1.5);
    assert_near(sum->metrics.items[0].function_totals.items[0], 1.5);
    profile_free(sum);
}

static struct profile *one_operation(double seconds)
{
    struct builder *builder = builder_new();
    builder_metric(builder, ROLE_TIME);
    operation_add_duration(builder_operation(builder, SPAN("copy")), seconds);
    builder_operation(builder, SPAN("copy"))->success = (struct mean){ seconds > 2, 1 };
    builder_counter(builder, COUNTERS_OPCODES, SPAN("ADD"))->count = seconds;
    builder_counter_summary(builder, COUNTERS_OPCODES)->total = 10;
    return finished(builder);
}

TEST(operations_and_counters_add_by_name)
{
    struct profile *sum = merged(one_operation(3), one_operation(1));
    const struct operation *copy = &sum->operations.items[0];
    assert_near(copy->count, 2);
    assert_near(copy->total, 4);
    assert_near(copy->minimum, 1);
    assert_near(copy->maximum, 3);
    assert_near(copy->durations.items[0], 1);
    assert_near(copy->success.sum / copy->success.count, 0.5);
    assert_near(sum->counters.items[0].count, 4);
    assert_near(sum->counter_summaries[COUNTERS_OPCODES].total, 20);
    profile_free(sum);
}

static void assert_not_added(struct profile *first, struct profile *second, const char *reason)
{
    struct error err;
    struct merger *merger = merger_new();
    assert_true(merger_add(merger, first, &err));
    assert_false(merger_add(merger, second, &err));
    assert_contains(err.message, reason);
    merger_discard(merger);
    profile_free(first);
    profile_free(second);
}

TEST(unlike_profiles_are_refused)
{
    assert_not_added(one_call(1, 1), random_stacks(1), "measures samples (unit: samples)");
    assert_not_added(one_call(1, 1), one_line(1, 1, 1, "x"), "holds figures for each line");
    assert_not_added(one_call(1, 1), one_operation(1), "holds operation timings");
}

RUN_TESTS(cmocka_unit_test(order_and_grouping_do_not_matter),
          cmocka_unit_test(time_adds_and_peaks_do_not),
          cmocka_unit_test(differing_source_is_pointed_out), cmocka_unit_test(calls_and_edges_add),
          cmocka_unit_test(operations_and_counters_add_by_name),
          cmocka_unit_test(unlike_profiles_are_refused))
