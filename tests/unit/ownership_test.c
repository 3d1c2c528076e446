#include "source/ownership.h"

#include <stdlib.h>

#include "model/builder.h"
#include "support/scratch_folder.h"

static const struct source_options no_options;

struct code {
    bool is_mine;
    const char *path;
    enum function_kind kind;
    const char *name, *module;
};

static void assert_owners(const struct code *codes, size_t count, enum recorder recorder,
                          const struct source_options *options)
{
    struct builder *builder = builder_new();
    builder_metric(builder, ROLE_TIME);
    builder_recording(builder)->recorder = recorder;
    for (const struct code *code = codes; code < codes + count; code++) {
        struct function_key key = { span_of(code->name ? code->name : "work"),
                                    span_of(code->module),
                                    builder_file(builder, span_of(code->path)), 0, code->kind };
        builder_function(builder, key);
    }
    struct error err;
    struct profile *profile = builder_finish(builder, &err);
    assert_int_equal(profile->functions.count, count);
    struct sources *sources = sources_new(profile, NULL, options);
    bool *is_mine = find_own_functions(profile, sources, options);
    for (size_t i = 0; i < count; i++)
        if (is_mine[i] != codes[i].is_mine)
            fail_test("wrong owner for %s", codes[i].path ? codes[i].path : codes[i].name);
    free(is_mine);
    sources_free(sources);
    profile_free(profile);
}

TEST(full_paths_tell_by_their_folders)
{
    const struct code codes[] = {
        { true, "/srv/shop/random.py" },
        { true, "/usr/src/app/lib/main.py" },
        { true, "C:\\code\\shop\\lib\\main.py" },
        { true, "<ipython-input-3-ab12>" },
        { false, "/srv/conda/lib/python3.12/json/decoder.py" },
        { false, "/srv/shop/.venv/lib/python3.12/site-packages/x/y.py" },
        { false, "/usr/lib/python3/dist-packages/yaml/main.py" },
        { false, "C:\\Python312\\Lib\\random.py" },
        { false, "C:\\Python27\\lib\\random.py" },
        { false, "<frozen importlib._bootstrap>" },
        { false, "<string>" },
        { false, NULL, FUNCTION_BUILTIN, "<built-in method time.sleep>" },
        { false, "/build/Python/ceval.c", FUNCTION_NATIVE },
    };
    assert_owners(codes, COUNT(codes), RECORDER_CPROFILE, &no_options);
}

TEST(without_source_short_paths_tell_by_their_names)
{
    write_scratch_file("report.py", "def of_another_program(): pass\n");
    const struct code codes[] = {
        { true, "report.py" },
        { true, "ledger/interest.py" },
        { true, "parse.py" },
        { false, "bz2.py" },
        { false, "concurrent/futures/thread.py" },
        { false, "numpy/core/x.py" },
    };
    assert_owners(codes, COUNT(codes), RECORDER_PY_SPY, &no_options);
    const struct code base_names[] = { { true, "report.py" }, { false, "base_events.py" } };
    assert_owners(base_names, COUNT(base_names), RECORDER_SAMPLING, &no_options);
}

TEST(with_source_short_paths_tell_by_where_they_are_found)
{
    write_scratch_file("report.py", "def work(): pass\n");
    write_scratch_file("queue.py", "def work(): pass\n");
    write_scratch_file("random.py", "def unrelated(): pass\n");
    write_scratch_file("src/ledger/interest.py", "def work(): pass\n");
    const struct code codes[] = {
        { true, "report.py" },  { true, "queue.py" },         { true, "ledger/interest.py" },
        { false, "random.py" }, { false, "rarelib/core.py" }, { true, "elsewhere.py" },
    };
    assert_owners(codes, COUNT(codes), RECORDER_PY_SPY, &no_options);
}

TEST(the_users_folders_decide)
{
    write_scratch_file("ours/a.py", "def work(): pass\n");
    write_scratch_file("theirs/b.py", "def work(): pass\n");
    struct source_options options = { .my_folders = { (const char *[]){ "ours", "/srv/app" }, 2 } };
    const struct code codes[] = {
        { true, "a.py" },
        { true, "/srv/app/c.py" },
        { true, "/srv/app/fast.c", FUNCTION_NATIVE },
        { false, "theirs/b.py" },
        { false, "/srv/application/d.py" },
        { false, "/srv/app/.venv/lib/python3.12/site-packages/e.py" },
    };
    assert_owners(codes, COUNT(codes), RECORDER_PY_SPY, &options);
}

TEST(other_languages_have_libraries_too)
{
    const struct code codes[] = {
        { true, "/srv/ledger/main.go", FUNCTION_OTHER },
        { false, "/srv/sdk/go/src/runtime/proc.go", FUNCTION_OTHER },
        { false, "/srv/sdk/go/src/sort/sort.go", FUNCTION_OTHER },
        { false, "/home/me/go/pkg/mod/example.org/x@v1.2.0/x.go", FUNCTION_OTHER },
        { false, "encoding/json/encode.go", FUNCTION_OTHER },
        { true, "file:///srv/web/report.js", FUNCTION_OTHER },
        { false, "node:internal/modules/cjs/loader", FUNCTION_OTHER },
        { false, "/srv/web/node_modules/x/index.js", FUNCTION_OTHER },
        { true, NULL, FUNCTION_NATIVE, "relax", "/srv/heat/heat" },
        { false, NULL, FUNCTION_NATIVE, "exp", "/usr/lib/x86_64-linux-gnu/libm.so.6" },
        { false, "./malloc/malloc.c", FUNCTION_NATIVE, "malloc", "libc.so.6" },
        { false, NULL, FUNCTION_NATIVE, "std::sort" },
        { false, NULL, FUNCTION_KERNEL, "schedule" },
    };
    assert_owners(codes, COUNT(codes), RECORDER_UNKNOWN, &no_options);
}

RUN_TESTS(IN_SCRATCH_FOLDER(full_paths_tell_by_their_folders),
          IN_SCRATCH_FOLDER(without_source_short_paths_tell_by_their_names),
          IN_SCRATCH_FOLDER(with_source_short_paths_tell_by_where_they_are_found),
          IN_SCRATCH_FOLDER(the_users_folders_decide),
          IN_SCRATCH_FOLDER(other_languages_have_libraries_too))
