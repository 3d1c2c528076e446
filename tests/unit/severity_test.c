#include "analysis/severity.h"

#include "support/conclusion.h"

/* A Scalene profile of one line with these fields. */
static struct conclusion line_with(const char *fields)
{
    return conclude_text("{\"elapsed_time_sec\": 7, \"memory\": true, \"gpu\": true, \"files\": "
                         "{\"a.py\": {\"lines\": [{\"lineno\": 1, \"line\": \"go()\", %s}]}}}",
                         fields);
}

TEST(severity_rises_over_each_threshold)
{
    static const double limits[RESOURCE_COUNT][2] = { { 5, 20 }, { 10, 100 }, { 10, 50 } };
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        assert_int_equal(severity_of(resource, limits[resource][0]), SEVERITY_LOW);
        assert_int_equal(severity_of(resource, limits[resource][0] + 0.01), SEVERITY_MEDIUM);
        assert_int_equal(severity_of(resource, limits[resource][1]), SEVERITY_MEDIUM);
        assert_int_equal(severity_of(resource, limits[resource][1] + 0.01), SEVERITY_HIGH);
    }
}

TEST(a_line_is_a_bottleneck_from_its_threshold)
{
    static const struct {
        enum resource resource;
        bool is_bottleneck;
        const char *fields;
    } cases[] = {
        { RESOURCE_CPU, true,
          "\"n_cpu_percent_python\": 2, \"n_cpu_percent_c\": 2, \"n_sys_percent\": 1" },
        { RESOURCE_CPU, false, "\"n_cpu_percent_python\": 4.99" },
        { RESOURCE_MEMORY, true, "\"n_peak_mb\": 10" },
        { RESOURCE_MEMORY, false, "\"n_peak_mb\": 9.99" },
        { RESOURCE_GPU, true, "\"n_gpu_percent\": 0.01" },
        { RESOURCE_GPU, false, "\"n_gpu_percent\": 0, \"n_peak_mb\": 1" },
    };
    struct thresholds thresholds = default_thresholds();
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct conclusion line = line_with(cases[i].fields);
        if (line_is_bottleneck(line.analysis, 0, cases[i].resource, &thresholds) !=
            cases[i].is_bottleneck)
            fail_test("wrong for %s", cases[i].fields);
        conclusion_free(line);
    }
}

static bool recommends(enum resource resource, const char *fields, const char *words)
{
    struct conclusion line = line_with(fields);
    bool found = strstr(line_recommendation(line.analysis, 0, resource), words) != NULL;
    conclusion_free(line);
    return found;
}

TEST(each_recommendation_starts_over_its_threshold)
{
    static const struct {
        enum resource resource;
        const char *words, *over, *at;
    } cases[] = {
        { RESOURCE_CPU, "extension call", "\"n_cpu_percent_python\": 12, \"n_cpu_percent_c\": 12.1",
          "\"n_cpu_percent_python\": 12, \"n_cpu_percent_c\": 12" },
        { RESOURCE_CPU, "vectorise", "\"n_cpu_percent_python\": 10.1",
          "\"n_cpu_percent_python\": 10" },
        { RESOURCE_CPU, "I/O", "\"n_sys_percent\": 5.1", "\"n_sys_percent\": 5" },
        { RESOURCE_MEMORY, "reuse", "\"n_peak_mb\": 200, \"n_mallocs\": 1001",
          "\"n_peak_mb\": 200, \"n_mallocs\": 1000" },
        { RESOURCE_MEMORY, "stream", "\"n_peak_mb\": 100.1", "\"n_peak_mb\": 100" },
        { RESOURCE_MEMORY, "temporaries", "\"n_peak_mb\": 50, \"n_avg_mb\": 14.9",
          "\"n_peak_mb\": 50, \"n_avg_mb\": 15" },
        { RESOURCE_GPU, "batch", "\"n_gpu_percent\": 50.1", "\"n_gpu_percent\": 50" },
        { RESOURCE_GPU, "smaller tensors", "\"n_gpu_percent\": 9, \"n_gpu_peak_memory_mb\": 1001",
          "\"n_gpu_percent\": 9, \"n_gpu_peak_memory_mb\": 1000" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        if (!recommends(cases[i].resource, cases[i].over, cases[i].words) ||
            recommends(cases[i].resource, cases[i].at, cases[i].words))
            fail_test("wrong threshold for '%s'", cases[i].words);
}

TEST(a_sampled_line_is_advised_by_its_bucket)
{
    struct conclusion run = conclude_text("crunch (app.py:3) 50\n");
    assert_contains(line_recommendation(run.analysis, 0, RESOURCE_CPU), "vectorise");
    conclusion_free(run);
}

RUN_TESTS(cmocka_unit_test(severity_rises_over_each_threshold),
          cmocka_unit_test(a_line_is_a_bottleneck_from_its_threshold),
          cmocka_unit_test(each_recommendation_starts_over_its_threshold),
          cmocka_unit_test(a_sampled_line_is_advised_by_its_bucket))
