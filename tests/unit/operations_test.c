#include <math.h>

#include "analysis/operations.h"
#include "support/testing.h"

TEST(the_histogram_is_on_a_log_scale)
{
    struct profile *profile = load_text("operation,duration_ms\n"
                                        "a,0\na,1\na,2\na,30\na,400\na,500\na,600\na,1000\n");
    double bins[3];
    assert_true(operation_histogram(profile->operations.items, bins, COUNT(bins)));
    assert_near(bins[0], 3);
    assert_near(bins[1], 1);
    assert_near(bins[2], 4);
    profile_free(profile);
}

TEST(what_cannot_be_known_is_not_zero)
{
    struct operation instant = { .count = 3 };
    double bins[3];
    assert_true(isnan(operation_rate(&instant)));
    assert_true(isnan(operation_percentile(&instant, 50)));
    assert_true(isnan(mean_of(instant.success)));
    assert_false(operation_histogram(&instant, bins, COUNT(bins)));
}

TEST(the_sum_keeps_extremes_and_weighs_means_by_runs)
{
    struct profile *profile = load_text("operation,duration_ms,success_rate\n"
                                        "a,1000,1\na,2000,1\na,3000,1\nb,6000,0\n");
    struct operation sum = sum_operations(profile);
    assert_near(operation_mean(&sum), 3);
    assert_near(sum.minimum, 1);
    assert_near(sum.maximum, 6);
    assert_near(mean_of(sum.success), 0.75);
    profile_free(profile);
}

RUN_TESTS(cmocka_unit_test(the_histogram_is_on_a_log_scale),
          cmocka_unit_test(what_cannot_be_known_is_not_zero),
          cmocka_unit_test(the_sum_keeps_extremes_and_weighs_means_by_runs))
