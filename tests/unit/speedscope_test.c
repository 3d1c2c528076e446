#include "support/profile_checks.h"

#define FRAMES                                                                                     \
    "'shared': {'frames': [{'name': 'a', 'file': 'a.py', 'line': 3},"                              \
    " {'name': 'a', 'file': 'a.py', 'line': 4}, {'name': '[self]', 'file': null}]}"
#define FILE_OF(profiles) "{'profiles': [" profiles "], " FRAMES "}"
#define ONE_SAMPLE FILE_OF("{'samples': [[0]], 'weights': [1]}")

TEST(reads_py_spy)
{
    struct profile *profile = load_project_file("sample-profiles/speedscope/indexer-py-spy.json");
    assert_string_equal(profile->recording.format, "speedscope");
    assert_int_equal(profile->recording.recorder, RECORDER_PY_SPY);
    assert_near(sample_total(profile, ROLE_TIME), 4.31);
    assert_near(profile->metrics.items[0].sample_weight, 0.01);
    assert_int_equal(profile->threads.count, 4);
    assert_int_equal(function_record(profile, "poll")->first_line, 0);
    assert_true(profile->lines.count > 0);
    profile_free(profile);
}

TEST(takes_pyinstruments_lines_as_first_lines)
{
    struct profile *profile =
        load_project_file("sample-profiles/speedscope/invoices-pyinstrument.json");
    assert_int_equal(profile->recording.recorder, RECORDER_PYINSTRUMENT);
    assert_near(sample_total(profile, ROLE_TIME), 0.704240423);
    assert_int_equal(profile->lines.count, 0);
    assert_int_equal(function_record(profile, "<module>")->first_line, 1);
    assert_int_equal(function_record(profile, "sleep")->kind, FUNCTION_BUILTIN);
    profile_free(profile);
}

TEST(py_spys_process_and_thread_frames_are_not_functions)
{
    struct profile *profile = load_text(
        "{\"profiles\": [{\"name\": \"Process 7 Thread 8 \\\"main\\\"\", \"unit\": \"seconds\","
        "\"samples\": [[0, 1, 2], [0, 1]], \"weights\": [3, 1]}], \"exporter\": \"py-spy@0.4.0\","
        "\"shared\": {\"frames\": [{\"name\": \"process 7:x\", \"file\": \"\"},"
        "{\"name\": \"thread (8): main\"}, {\"name\": \"f\", \"file\": \"a.py\", \"line\": 2}]}}");
    assert_int_equal(profile->functions.count, 1);
    assert_near(sample_total(profile, ROLE_TIME), 4);
    assert_string_equal(profile->threads.items[0].name, "main");
    assert_string_equal(profile->threads.items[0].process, "7");
    profile_free(profile);
}

TEST(sums_only_units_of_one_kind)
{
    struct profile *profile = load_json(
        FILE_OF("{'unit': 'seconds', 'samples': [[0, 1], [], [0, 2]], 'weights': [1, 8, 2]},"
                "{'weights': [500], 'samples': [[0, 1]], 'unit': 'milliseconds'},"
                "{'unit': 'bytes', 'samples': [[0]], 'weights': [64]},"
                "{'unit': 'none', 'samples': [[0]], 'weights': [7]}"));
    assert_near(stack_amount(profile, ROLE_TIME, "a:3;a:4"), 1.5);
    assert_near(stack_amount(profile, ROLE_TIME, "a:3"), 2);
    assert_near(sample_total(profile, ROLE_TIME), 3.5);
    assert_near(sample_total(profile, ROLE_ALLOCATED), 64);
    assert_near(sample_total(profile, ROLE_OTHER), 7);
    assert_int_equal(profile->functions.count, 1);
    profile_free(profile);
}

TEST(refuses_empty_and_inconsistent_files)
{
    assert_json_refused(FILE_OF(""), "nothing was recorded");
    assert_json_refused(FILE_OF("{'samples': [[3]], 'weights': [1]}"), "only 3 frames");
    assert_json_refused(FILE_OF("{'samples': [[-1]], 'weights': [1]}"), "not a whole number");
    assert_json_refused(FILE_OF("{'samples': [[0]], 'weights': []}"), "1 samples and 0 weights");
    assert_json_refused(FILE_OF("{'samples': [[0]], 'weights': [-1]}"), "negative weight");
    assert_json_refused(FILE_OF("{'unit': 'furlongs'}"), "furlongs");
    assert_json_refused(FILE_OF("{'events': [{'type': 'C', 'at': 0, 'frame': 0}]}"), "closes");
    assert_json_refused(FILE_OF("{'events': [{'type': 'O', 'at': 2, 'frame': 0},"
                                " {'type': 'C', 'at': 1, 'frame': 0}]}"),
                        "earlier");
    assert_json_refused(ONE_SAMPLE ONE_SAMPLE, "a second speedscope profile");
    assert_json_refused("{" FRAMES ", 'profiles': [{'samples': [[0", "cut short");
}

RUN_TESTS(cmocka_unit_test(reads_py_spy),
          cmocka_unit_test(takes_pyinstruments_lines_as_first_lines),
          cmocka_unit_test(py_spys_process_and_thread_frames_are_not_functions),
          cmocka_unit_test(sums_only_units_of_one_kind),
          cmocka_unit_test(refuses_empty_and_inconsistent_files))
