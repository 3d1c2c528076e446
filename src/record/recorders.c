#include "record/recorders.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"
#include "record/files.h"

static void add_launcher(string_list *command, const struct job *job, const char *mode)
{
    static const char *const kinds[] = {
        [TARGET_SCRIPT] = "script", [TARGET_MODULE] = "module", [TARGET_CODE] = "code"
    };
    ADD(command, mode, kinds[job->program.kind]);
    add_words(command, &job->program.target);
}

/* Python 3.15's sampler. Its gecko output has the measured state of the GIL. */

static bool has_sampling(struct job *job, struct error *err)
{
    string_list command = { 0 };
    ADD(&command, job_interpreter(job), "-Ic", "import sys; sys.exit(sys.version_info < (3, 15))");
    return run_quietly(job, &command) ||
           fail(err, 0, "sampling needs Python 3.15 or later, which %s is not; use --with py-spy",
                job_interpreter(job));
}

static bool check_sampling(struct job *job, struct error *err)
{
    return can_attach(job, WORDS(job_interpreter(job), "-I", job->staging.sampler, "check")) ||
           explain_refusal(job, "sampling", err);
}

static bool run_sampling(struct job *job, int *status, struct error *err)
{
    struct attachment sampler = { .holds_program = true };
    ADD(&sampler.command, job_interpreter(job), "-I", job->staging.sampler, job->staging.profile);
    return run_attached(job, &sampler, status, err);
}

/* py-spy. Native frames and idle threads are what tell work from waits, and from GIL waits. */

static bool has_py_spy(struct job *job, struct error *err)
{
    return find_tool(job, "py-spy") || explain_missing_package(job, "py-spy", err);
}

static bool may_trace_grandchildren(void)
{
    FILE *file = fopen("/proc/sys/kernel/yama/ptrace_scope", "r");
    if (!file)
        return true;
    int scope = fgetc(file);
    fclose(file);
    return scope == '0' || geteuid() == 0;
}

static bool check_py_spy(struct job *job, struct error *err)
{
    if (job->program.python.count) {
        job->has_native_frames =
            can_attach(job, WORDS(job->executable, "dump", "--native", "--pid"));
        if (!job->has_native_frames && !can_attach(job, WORDS(job->executable, "dump", "--pid")))
            return explain_refusal(job, "py-spy", err);
    } else { /* there is no interpreter to try it on; it refuses --native where it lacks that */
        string_list command = { 0 };
        ADD(&command, job->executable, "record", "--native", "--help");
        job->has_native_frames = run_quietly(job, &command);
    }
    if (!job->has_native_frames)
        job->warning = "this py-spy cannot read this Python's native frames; a newer one may";
    if (!may_trace_grandchildren())
        job->warning = "child processes are left out until you run "
                       "`sudo sysctl kernel.yama.ptrace_scope=0`";
    return true;
}

static string_list py_spy_command(const struct job *job, bool follows_children)
{
    string_list command = { 0 };
    ADD(&command, job->executable, "record", "--format", "speedscope", "--output",
        job->staging.profile, "--full-filenames", "--idle", "--threads");
    if (follows_children)
        ADD(&command, "--subprocesses");
    if (job->has_native_frames)
        ADD(&command, "--native");
    ADD(&command, "--pid");
    return command;
}

/* Its last words are "Samples: 170 Errors: 1212". */
static bool py_spy_lost_many_samples(const struct job *job)
{
    struct buffer log = { 0 };
    struct error ignored;
    double kept = 0, lost = 0;
    file_read(job->staging.log, LOG_LIMIT, &log, &ignored);
    struct span rest = buffer_span(&log);
    for (struct span word; span_next_word(&rest, &word);) {
        double *count = span_is(word, "Samples:") ? &kept : span_is(word, "Errors:") ? &lost : NULL;
        if (count && span_next_word(&rest, &word))
            span_to_double(word, count);
    }
    buffer_free(&log);
    return lost > kept / 4;
}

/* With --subprocesses py-spy allows itself only 100 ms to attach, too little on a busy machine. */
static bool run_py_spy(struct job *job, int *status, struct error *err)
{
    bool python_is_a_child = job->program.python.count == 0;
    struct attachment sampler = { py_spy_command(job, true),
                                  py_spy_command(job, python_is_a_child) };
    bool done = run_attached(job, &sampler, status, err);
    if (sampler.was_retried && !python_is_a_child)
        job->warning = "py-spy was slow to attach, so the start of the run and any child processes "
                       "are left out";
    if (done && py_spy_lost_many_samples(job))
        job->warning = "py-spy failed to read over a fifth of its samples, so the shares are "
                       "skewed; upgrade it, or use --with cprofile";
    return done;
}

/* Scalene. It runs inside the program's interpreter, so it has to be installed there. */

static bool has_scalene(struct job *job, struct error *err)
{
    return python_runs(job, "import importlib.util as u, sys; "
                            "sys.exit(not u.find_spec('scalene'))") ||
           explain_missing_package(job, "scalene", err);
}

static bool check_scalene(struct job *job, struct error *err)
{
    if (!python_runs(job, "import scalene.scalene_config as c; print(c.scalene_version)"))
        return explain_refusal(job, "scalene", err);
    char *version = staging_complaint(&job->staging);
    job->has_subcommands = !span_starts_with(span_of(version), "1.");
    free(version);
    return true;
}

/* Scalene shows the files under one folder: that of a script kept elsewhere, or the working one. */
static char *project_folder(const struct program *program)
{
    char *working = path_from_working_folder(".");
    const char *script = program->target.items[0];
    bool is_source = program->kind == TARGET_SCRIPT && span_ends_with(span_of(script), ".py");
    char *path = is_source ? realpath(script, NULL) : NULL;
    char *folder = path && !path_is_inside(path, working) ? path_folder(path) : xstrdup(working);
    free(path);
    free(working);
    return folder;
}

static bool run_scalene(struct job *job, int *status, struct error *err)
{
    string_list command = { 0 };
    add_words(&command, &job->program.python);
    if (job->has_subcommands)
        ADD(&command, "-m", "scalene", "run");
    else
        ADD(&command, "-m", "scalene", "--json", "--cli");
    if (!job->memory)
        ADD(&command, "--cpu-only");
    char *folder = project_folder(&job->program);
    ADD(&command, "--outfile", job->staging.profile, "--program-path", folder, "--profile-exclude",
        job->staging.folder, job->staging.launcher, "---");
    free(folder);
    add_launcher(&command, job, "scalene");
    return run_wrapped(job, &command, status, err);
}

/* cProfile. */

static bool run_cprofile(struct job *job, int *status, struct error *err)
{
    string_list command = { 0 };
    add_words(&command, &job->program.python);
    ADD(&command, job->staging.launcher);
    add_launcher(&command, job, "cprofile");
    return run_wrapped(job, &command, status, err);
}

/* perf. From 3.12, Python can name its own functions to it. */

static bool has_perf(struct job *job, struct error *err)
{
    return find_tool(job, "perf") ||
           fail(err, 0, "perf is not installed; run `sudo apt install linux-perf`, or the like");
}

static void add_perf_record(string_list *command, const struct job *job)
{
    ADD(command, job->executable, "record", "--quiet", "--no-buildid", "--event", "cpu-clock",
        "--freq", "499", "-g", "--output", job->staging.raw, "--");
}

static bool check_perf(struct job *job, struct error *err)
{
    string_list command = { 0 };
    add_perf_record(&command, job);
    ADD(&command, "true");
    return run_quietly(job, &command) ||
           fail(err, 0,
                "perf cannot record here; run `sudo sysctl kernel.perf_event_paranoid=1`, or start "
                "a container with --cap-add PERFMON");
}

static bool run_perf(struct job *job, int *status, struct error *err)
{
    string_list command = { 0 }, script = { 0 };
    ADD(&command, "env", "PYTHONPERFSUPPORT=1");
    add_perf_record(&command, job);
    add_words(&command, &job->program.command);
    if (!run_wrapped(job, &command, status, err))
        return false;
    ADD(&script, "sh", "-c", "exec \"$0\" script --input \"$1\" >\"$2\"", job->executable,
        job->staging.raw, job->staging.profile);
    if (!run_quietly(job, &script))
        unlink(job->staging.profile);
    return true;
}

#define TOO_SHORT "the run may have been too short to sample; try --with cprofile"

/* The best first. */
static const struct profiler profilers[] = {
    { .name = "sampling",
      .summary = "Python's own sampler: all threads, and who holds the GIL",
      .extension = ".gecko.json",
      .is_default = true,
      .needs_interpreter = true,
      .when_empty = TOO_SHORT,
      .is_installed = has_sampling,
      .check = check_sampling,
      .run = run_sampling },
    { .name = "py-spy",
      .summary = "samples of all threads and child processes, waits included",
      .extension = ".speedscope.json",
      .is_default = true,
      .when_empty = TOO_SHORT,
      .is_installed = has_py_spy,
      .check = check_py_spy,
      .run = run_py_spy },
    { .name = "scalene",
      .summary = "samples of your own lines",
      .extension = ".scalene.json",
      .is_default = true,
      .measures_memory = true,
      .needs_interpreter = true,
      .when_empty = "it needs a run of about a second that ends in Python; try --with cprofile",
      .is_installed = has_scalene,
      .check = check_scalene,
      .run = run_scalene },
    { .name = "cprofile",
      .summary = "every call; install py-spy to see lines and the GIL",
      .extension = ".prof",
      .is_default = true,
      .needs_interpreter = true,
      .when_empty = "the program did not start, or was killed outright",
      .run = run_cprofile },
    { .name = "perf",
      .summary = "samples of native and kernel code while on a CPU",
      .extension = ".perf.txt",
      .when_empty = TOO_SHORT,
      .is_installed = has_perf,
      .check = check_perf,
      .run = run_perf },
};

static bool suits(const struct profiler *profiler, struct job *job, struct error *err)
{
    if (job->memory && !profiler->measures_memory)
        return fail(err, 0, "%s does not measure memory; use --with scalene", profiler->name);
    if (profiler->needs_interpreter && job->program.python.count == 0)
        return fail(err, 0,
                    "%s is not Python or a Python script; name the interpreter, as in `hotline "
                    "record -- python app.py`, or use --with py-spy or --with perf",
                    job->program.command.items[0]);
    return !profiler->is_installed || profiler->is_installed(job, err);
}

static bool works(const struct profiler *profiler, struct job *job, struct error *err)
{
    return !profiler->check || profiler->check(job, err);
}

static const struct profiler *named_profiler(const char *name, struct job *job, struct error *err)
{
    struct buffer names = { 0 };
    const struct profiler *found = NULL;
    for (size_t i = 0; i < COUNT(profilers); i++) {
        buffer_printf(&names, "%s%s", i ? ", " : "", profilers[i].name);
        if (span_is_ignoring_case(span_of(name), profilers[i].name))
            found = &profilers[i];
    }
    if (!found)
        error_set(err, 0, "no recorder is called '%s'; choose from %s", name, buffer_text(&names));
    buffer_free(&names);
    return found && suits(found, job, err) && works(found, job, err) ? found : NULL;
}

const struct profiler *choose_profiler(const char *name, struct job *job, string_list *notes,
                                       struct error *err)
{
    if (name)
        return named_profiler(name, job, err);
    for (const struct profiler *next = profilers; next < profilers + COUNT(profilers); next++) {
        if (!next->is_default || (job->memory && !next->measures_memory) || !suits(next, job, err))
            continue;
        if (works(next, job, err))
            return next;
        string_list_add(notes, "%s", err->message);
    }
    return NULL;
}

const char *recorder_name(size_t index)
{
    return index < COUNT(profilers) ? profilers[index].name : NULL;
}
