#include "record/job.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"
#include "record/process.h"
#include "record/request.h"

enum { ATTACH_TRIES = 200 };

void add_all(string_list *command, const char *const *words)
{
    for (; *words; words++)
        string_list_add(command, "%s", *words);
}

const char *job_interpreter(const struct job *job)
{
    return job->program.python.items[0];
}

bool run_quietly(const struct job *job, string_list *command)
{
    bool succeeded =
        process_succeeds(&(struct launch){ .command = command, .log = job->staging.log });
    string_list_free(command);
    return succeeded;
}

bool run_wrapped(const struct job *job, string_list *command, int *status, struct error *err)
{
    struct launch launch = { .command = command, .environment = &job->staging.environment };
    pid_t pid = process_start(&launch, err);
    if (pid > 0)
        *status = process_supervise(pid, job->staging.lock, NULL);
    string_list_free(command);
    return pid > 0;
}

static bool open_gate(int gate[2], struct error *err)
{
    if (pipe(gate) != 0)
        return fail(err, 0, "cannot make a pipe: %s", strerror(errno));
    fcntl(gate[0], F_SETFD, FD_CLOEXEC);
    fcntl(gate[1], F_SETFD, FD_CLOEXEC);
    return true;
}

bool run_attached(const struct job *job, struct attachment *sampler, int *status, struct error *err)
{
    int gate[2];
    bool has_started = false;
    int tries = sampler->retry.count ? ATTACH_TRIES : 0;
    struct companion companion = {
        { &sampler->retry, .log = job->staging.log }, job->staging.profile, 0, tries
    };
    if (open_gate(gate, err)) {
        pid_t pid = process_start(&(struct launch){ .command = &job->program.command,
                                                    .environment = &job->staging.environment,
                                                    .gate = gate },
                                  err);
        string_list_add(&sampler->command, "%ld", (long)pid);
        string_list_add(&sampler->retry, "%ld", (long)pid);
        struct launch launch = { .command = &sampler->command,
                                 .log = job->staging.log,
                                 .input = sampler->holds_program ? gate[1] : 0 };
        if (pid > 0 && (companion.pid = process_start(&launch, err)) < 0)
            kill(pid, SIGKILL);
        has_started = companion.pid > 0;
        close(gate[0]);
        close(gate[1]);
        if (pid > 0)
            *status = process_supervise(pid, job->staging.lock, &companion);
    }
    if (companion.pid > 0) {
        kill(companion.pid,
             SIGINT); /* or py-spy would wait for whatever the program left running */
        process_wait(companion.pid);
    }
    sampler->was_retried = companion.tries_left < tries;
    string_list_free(&sampler->command);
    string_list_free(&sampler->retry);
    return has_started;
}

bool python_runs(const struct job *job, const char *code)
{
    string_list command = { 0 };
    ADD(&command, job_interpreter(job), "-c", code);
    return run_quietly(job, &command);
}

bool find_tool(struct job *job, const char *name)
{
    free(job->executable);
    job->executable = NULL;
    if (job->program.python.count) {
        char *folder = path_folder(job_interpreter(job));
        char *beside = xasprintf("%s/%s", folder, name);
        job->executable = find_executable(beside);
        free(beside);
        free(folder);
    }
    if (!job->executable)
        job->executable = find_executable(name);
    return job->executable != NULL;
}

bool can_attach(const struct job *job, const char *const *words)
{
    string_list command = { 0 };
    /* From inside a generator that C code resumes: a py-spy that is too old for this Python can
     * read native frames anywhere else, and would silently drop every such sample. */
    ADD(&command, job_interpreter(job), "-Ic",
        "import os, sys; sys.exit(next(os.spawnv(os.P_WAIT, sys.argv[1], "
        "sys.argv[1:] + [str(os.getpid())]) for _ in 'x'))");
    add_all(&command, words);
    return run_quietly(job, &command);
}

bool explain_refusal(const struct job *job, const char *name, struct error *err)
{
    char *complaint = staging_complaint(&job->staging);
    if (strstr(complaint, "ermission") || strstr(complaint, "not permitted") ||
        strstr(complaint, "requires root"))
        error_set(err, 0,
                  "%s is not allowed to trace the program; run `sudo sysctl "
                  "kernel.yama.ptrace_scope=0`, or start a container with --cap-add SYS_PTRACE",
                  name);
    else
        error_set(err, 0, "%s cannot read %s (%s); upgrade it, or use --with cprofile", name,
                  job_interpreter(job), complaint);
    free(complaint);
    return false;
}

bool explain_missing_package(const struct job *job, const char *name, struct error *err)
{
    char *python = shell_quote(job->program.python.count ? job_interpreter(job) : "python3");
    error_set(
        err, 0,
        "%s is not installed; run `%s -m pip install %s`, in a virtual environment if pip refuses",
        name, python, name);
    free(python);
    return false;
}

void job_free(struct job *job)
{
    free(job->executable);
    staging_close(&job->staging);
    program_free(&job->program);
}
