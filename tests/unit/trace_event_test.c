#include "support/profile_checks.h"

#include <math.h>

#include "base/buffer.h"

#define CUDA_STEP "tests/data/trace-event/cuda-step.json"
#define ONE_SPAN "{'ph': 'X', 'name': 'a', 'ts': 0, 'dur': 5}"

static double microseconds(const struct profile *profile, enum role role, const char *path)
{
    return stack_amount(profile, role, path) * 1e6;
}

static const struct operation *operation_named(const struct profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->operations.count; i++)
        if (strcmp(profile->operations.items[i].name, name) == 0)
            return &profile->operations.items[i];
    fail_test("no operation is named '%s'", name);
}

TEST(reads_py_spy)
{
    struct profile *profile =
        load_project_file("sample-profiles/trace-event/indexer-py-spy.json.gz");
    assert_string_equal(profile->recording.format, "trace-event");
    assert_int_equal(profile->recording.recorder, RECORDER_PY_SPY);
    assert_near(sample_total(profile, ROLE_TIME), 5.299044);
    assert_int_equal(profile->threads.count, 4);
    assert_int_equal(function_record(profile, "poll")->kind, FUNCTION_PYTHON);
    assert_int_equal(profile->function_calls.count, 0);
    assert_near(operation_named(profile, "merge_sort")->total, 8.824411);
    profile_free(profile);
}

TEST(reads_pytorch)
{
    struct profile *profile =
        load_project_file("sample-profiles/trace-event/train-pytorch.json.gz");
    assert_int_equal(profile->recording.recorder, RECORDER_PYTORCH);
    assert_near(sample_total(profile, ROLE_TIME), 0.05013762);
    assert_int_equal(function_record(profile, "train_step")->first_line, 16);
    assert_near(profile->function_calls.items[function_named(profile, "train_step")], 3);
    assert_near(operation_named(profile, "train.py(16): train_step")->maximum, 0.021470707);
    assert_int_equal(profile_metric_with_role(profile, ROLE_GPU_TIME), NO_ID);
    assert_true(isnan(profile->recording.gpu_busy));
    profile_free(profile);
}

TEST(ties_gpu_work_to_its_launch)
{
    static const struct {
        const char *stack;
        double time;
    } wanted[] = {
        { "step:10;aten::copy_;cudaMemcpyAsync;Memcpy HtoD", 100 },
        { "step:10;forward:4;aten::mm;cudaLaunchKernel;sgemm", 150 },
        { "step:10;forward:4;MmBackward0;cuLaunchKernel;sgemm", 300 },
        { "stray", 20 },
    };
    struct profile *profile = load_project_file(CUDA_STEP);
    for (size_t i = 0; i < COUNT(wanted); i++)
        assert_near(microseconds(profile, ROLE_GPU_TIME, wanted[i].stack), wanted[i].time);
    assert_near(sample_total(profile, ROLE_GPU_TIME), 570e-6);
    assert_near(microseconds(profile, ROLE_TIME, "sgemm"), 450);
    assert_string_equal(profile_path(profile, function_record(profile, "forward")->file),
                        "model (v2).py");
    assert_int_equal(function_record(profile, "aten::mm")->kind, FUNCTION_OPERATOR);
    assert_int_equal(function_record(profile, "cuLaunchKernel")->kind, FUNCTION_GPU_CALL);
    assert_int_equal(function_record(profile, "Memcpy HtoD")->kind, FUNCTION_GPU_COPY);
    assert_contains(ARRAY_LAST(profile->caveats), "1 of its 4 kernels");
    profile_free(profile);
}

TEST(measures_how_busy_the_devices_were)
{
    struct profile *profile = load_project_file(CUDA_STEP);
    assert_near(profile->recording.gpu_busy, (500e-6 + 20e-6) / 2);
    assert_near(profile->recording.gpu_window, 1000e-6);
    assert_near(sample_total(profile, ROLE_TIME), (1000 + 120 + 570) * 1e-6);
    size_t streams = 0;
    for (size_t i = 0; i < profile->threads.count; i++)
        streams += profile->threads.items[i].is_gpu_stream;
    assert_int_equal(streams, 3);
    assert_int_equal(profile->threads.count, 5);
    assert_string_equal(profile->threads.items[0].name, "stream 7");
    profile_free(profile);
}

TEST(shows_the_memory_of_the_fullest_device)
{
    struct profile *profile = load_project_file(CUDA_STEP);
    assert_near(stack_amount(profile, ROLE_ALLOCATED, "step:10;forward:4;aten::mm"), 4096);
    assert_near(sample_total(profile, ROLE_ALLOCATIONS), 1);
    assert_near(profile->recording.peak_memory, 8192);
    assert_int_equal(place_of_line(profile, profile->recording.peak_memory_line).line, 4);
    assert_int_equal(profile->memory_points.count, 2);
    assert_near(profile->memory_points.items[1].seconds, 900e-6);
    assert_contains(profile->caveats.items[0], "GPU 0");
    profile_free(profile);
}

TEST(pairs_edges_in_order_of_time)
{
    struct profile *profile = load_json(
        "[{'ph': 'E', 'ts': 5}, {'ph': 'B', 'name': 'b', 'ts': 2}, {'ph': 'E', 'ts': 0},"
        " {'ph': 'B', 'name': 'a', 'ts': 1}, {'ph': 'B', 'name': 'c', 'ts': 5},"
        " {'ph': 'X', 'name': 'd', 'ts': 6, 'tdur': 1}, {'ph': 'X', 'name': 'e', 'ts': 6},"
        " {'ph': 'i', 'ts': '10'},\n");
    assert_near(microseconds(profile, ROLE_TIME, "a"), 1);
    assert_near(microseconds(profile, ROLE_TIME, "a;b"), 3);
    assert_near(microseconds(profile, ROLE_TIME, "a;c"), 4);
    assert_near(microseconds(profile, ROLE_TIME, "a;c;d"), 1);
    assert_int_equal(profile->operations.count, 4);
    assert_contains(profile->caveats.items[0], "left out");
    profile_free(profile);
}

TEST(lets_spans_cross_and_share_edges)
{
    struct profile *profile =
        load_json("saving [1/1]\n{'traceEvents': ["
                  "{'ph': 'X', 'name': 'range', 'ts': 7328971508002.1, 'dur': 6},"
                  "{'ph': 'X', 'name': 'enter', 'ts': 7328971508000.1, 'dur': 3},"
                  "{'ph': 'X', 'name': 'main', 'ts': 7328971508000.1, 'dur': 10},"
                  "{'ph': 'X', 'name': 'exit', 'ts': 7328971508007.1, 'dur': 3}]}\ndone");
    assert_near(microseconds(profile, ROLE_TIME, "main;enter"), 2);
    assert_near(microseconds(profile, ROLE_TIME, "main;enter;range"), 1);
    assert_near(microseconds(profile, ROLE_TIME, "main;range"), 4);
    assert_near(microseconds(profile, ROLE_TIME, "main;range;exit"), 1);
    assert_near(microseconds(profile, ROLE_TIME, "main;exit"), 2);
    assert_near(sample_total(profile, ROLE_TIME), 10e-6);
    profile_free(profile);
}

TEST(stays_small_when_nothing_nests)
{
    enum { SPANS = 5000 };
    struct buffer text = { 0 };
    for (int i = 0; i < SPANS; i++)
        buffer_printf(&text, "%c{'ph': 'X', 'name': 'job %d', 'ts': %d, 'dur': %d}", i ? ',' : '[',
                      i, i, SPANS);
    struct profile *profile = load_json(buffer_text(&text));
    assert_near(sample_total(profile, ROLE_TIME), (2 * SPANS - 1) * 1e-6);
    assert_true(profile->stacks.count < (size_t)SPANS * SPANS / 20);
    assert_contains(profile->caveats.items[0], "overlap without nesting");
    profile_free(profile);
    buffer_free(&text);
}

TEST(refuses_what_is_not_one_whole_trace)
{
    assert_json_refused("{'traceEvents': [" ONE_SPAN ",", "cut short");
    assert_json_refused("[" ONE_SPAN ", {'ph': 'X', 'na", "cut short");
    assert_json_refused("[" ONE_SPAN ONE_SPAN "]", "expected a comma");
    assert_json_refused("[" ONE_SPAN "][" ONE_SPAN "]", "a second trace follows");
    assert_json_refused("{'traceEvents': [" ONE_SPAN "]}{'traceEvents': []}", "a second trace");
    assert_json_refused("{'traceEvents': [{'ph': 'i', 'ts': 1}]}", "nothing was recorded");
    assert_json_refused("{'schema': '1.0.1', 'nodes': [{'id': 1}]}", "PyTorch execution trace");
}

RUN_TESTS(cmocka_unit_test(reads_py_spy), cmocka_unit_test(reads_pytorch),
          cmocka_unit_test(ties_gpu_work_to_its_launch),
          cmocka_unit_test(measures_how_busy_the_devices_were),
          cmocka_unit_test(shows_the_memory_of_the_fullest_device),
          cmocka_unit_test(pairs_edges_in_order_of_time),
          cmocka_unit_test(lets_spans_cross_and_share_edges),
          cmocka_unit_test(stays_small_when_nothing_nests),
          cmocka_unit_test(refuses_what_is_not_one_whole_trace))
