#include "record/record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "readers/load.h"
#include "record/files.h"
#include "record/naming.h"
#include "record/process.h"
#include "record/recorders.h"
#include "record/request.h"
#include "record/snapshot.h"

/* A larger file that does not load is damaged, not just without samples. */
enum { EMPTY_PROFILE_LIMIT = 4096 };

struct recording_task {
    const struct record_request *request;
    const char *output; /* the request's, made to hold in the program's folder */
    FILE *messages;
    struct record_result *result;
    struct job job;
    const struct profiler *profiler;
    struct naming naming;
    struct buffer diff_line; /* names the main file of each run */
};

static void say(const struct recording_task *task, const char *format, ...) PRINTF_LIKE(2, 3);

static void say(const struct recording_task *task, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);
    char *safe = text_safe(message);
    fprintf(task->messages, "hotline: %s\n", safe);
    free(safe);
    free(message);
}

static void plan_names(struct recording_task *task)
{
    const struct record_request *request = task->request;
    if (task->output)
        task->naming = naming_from_path(task->output);
    else
        task->naming = (struct naming){ .stem = program_name(&task->job.program),
                                        .extension = xstrdup(task->profiler->extension) };
    if (request->repeat > 1)
        naming_start_series(&task->naming);
    else if (request->fresh_name)
        naming_resume(&task->naming);
    else
        task->naming.may_replace = task->output != NULL;
}

static bool prepare(struct recording_task *task, struct error *err)
{
    const struct record_request *request = task->request;
    struct job *job = &task->job;
    job->memory = request->memory;
    if (!program_identify(request->command.items, request->command.count, &job->program, err) ||
        !staging_open(&job->staging, err))
        return false;

    string_list notes = { 0 };
    task->profiler = choose_profiler(request->recorder, job, &notes, err);
    for (size_t i = 0; task->profiler && i < notes.count; i++)
        say(task, "%s", notes.items[i]);
    string_list_free(&notes);
    if (!task->profiler)
        return false;
    plan_names(task);
    return naming_check(&task->naming, err);
}

static void report_ending(struct recording_task *task, int status)
{
    struct record_result *result = task->result;
    result->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result->interrupted = signals_asked_to_stop();
    if (result->signal)
        say(task, "the program was ended by signal %d (%s)", result->signal,
            strsignal(result->signal));
    else
        say(task, "the program %sexited with status %d",
            result->interrupted ? "was interrupted, and " : "", result->exit_status);
}

static bool measured_anything(const struct profile *profile)
{
    return profile->functions.count || profile->lines.count || profile->operations.count;
}

/* NULL unless the file is a whole profile with something in it. */
static struct profile *load_written(const char *path)
{
    struct error ignored;
    struct profile *profile = load_file(path, &(struct load_options){ 0 }, &ignored);
    if (!profile || measured_anything(profile))
        return profile;
    profile_free(profile);
    return NULL;
}

/* A file that a run may leave, from the most particular to the most general. */
enum part_kind { PART_MARKED, PART_OPERATIONS, PART_WHOLE, PART_COUNT };

struct part {
    const char *written;   /* in the staging folder */
    const char *extension; /* when it does not take the recording's own name */
    const char *what;
    struct profile *profile;
    char *saved;
};

/* The first part takes the recording's own name, and the others are named after it. */
static char *claim_name(const struct recording_task *task, const struct part *part,
                        const char *main_path, struct error *err)
{
    if (!main_path && task->output)
        return naming_claim(&task->naming, err);
    struct naming naming = naming_from_path(main_path ? main_path : task->naming.stem);
    naming.first_number = main_path ? 0 : task->naming.first_number;
    free(naming.extension);
    naming.extension = xstrdup(part->extension);
    char *path = naming_claim(&naming, err);
    naming_free(&naming);
    return path;
}

static bool save_part(const struct recording_task *task, struct part *part, const char **main_path,
                      struct error *err)
{
    part->saved = claim_name(task, part, *main_path, err);
    if (!part->saved)
        return false;
    if (!*main_path)
        *main_path = part->saved;

    char *request = request_to_json(task->request, task->profiler->name, *main_path);
    bool is_saved = save_with_source(part->profile, part->written, part->saved, request, err);
    free(request);
    if (is_saved)
        say(task, "saved %s%s", part->saved, part->what);
    return is_saved;
}

static bool explain_empty_run(const struct recording_task *task, struct error *err)
{
    struct stat status;
    const char *written = task->job.staging.profile;
    if (stat(written, &status) == 0 && status.st_size > EMPTY_PROFILE_LIMIT) {
        struct profile *profile = load_file(written, &(struct load_options){ 0 }, err);
        if (!profile)
            return false;
        profile_free(profile);
    }
    char *complaint = staging_complaint(&task->job.staging);
    bool is_error = strstr(complaint, "Error:") || strstr(complaint, "ermission");
    error_set(err, 0, "%s recorded nothing: %s%s%s%s", task->profiler->name,
              task->profiler->when_empty, is_error ? " (" : "", is_error ? complaint : "",
              is_error ? ")" : "");
    free(complaint);
    return false;
}

/* Marked code is opened in place of the whole program, which it has slowed unevenly. */
static void list_parts(struct recording_task *task, const struct part parts[PART_COUNT])
{
    string_list *paths = &task->result->paths;
    size_t first = paths->count;
    for (int kind = 0; kind < PART_COUNT; kind++)
        if (parts[kind].saved && !(kind == PART_WHOLE && parts[PART_MARKED].saved))
            string_list_add(paths, "%s", parts[kind].saved);
    add_shell_word(&task->diff_line, paths->items[first]);
}

static bool save_run(struct recording_task *task, struct error *err)
{
    static const enum part_kind naming_order[] = { PART_WHOLE, PART_MARKED, PART_OPERATIONS };
    const struct staging *staging = &task->job.staging;
    struct part parts[PART_COUNT] = {
        [PART_MARKED] = { staging->marked, ".marked.prof", " (from hotline.profile)" },
        [PART_OPERATIONS] = { staging->operations, ".operations.jsonl",
                              " (from hotline.operation)" },
        [PART_WHOLE] = { staging->profile, task->profiler->extension, "" },
    };
    const char *main_path = NULL;
    bool is_saved = true;
    for (size_t i = 0; is_saved && i < PART_COUNT; i++) {
        struct part *part = &parts[naming_order[i]];
        part->profile = load_written(part->written);
        if (part->profile) {
            is_saved = save_part(task, part, &main_path, err);
            profile_free(part->profile);
        }
    }
    is_saved = is_saved && (main_path || explain_empty_run(task, err));
    if (is_saved)
        list_parts(task, parts);
    for (size_t i = 0; i < PART_COUNT; i++)
        free(parts[i].saved);
    return is_saved;
}

static void pass_on_warning(struct recording_task *task)
{
    if (task->job.warning)
        say(task, "%s", task->job.warning);
    task->job.warning = NULL;
}

static bool run_once(struct recording_task *task, struct error *err)
{
    int status = 0;
    staging_clear_run(&task->job.staging);
    if (!task->profiler->run(&task->job, &status, err))
        return false;
    report_ending(task, status);
    pass_on_warning(task);
    return save_run(task, err);
}

static bool run_all(struct recording_task *task, struct error *err)
{
    if (signals_asked_to_stop())
        return fail(err, 0, "interrupted before the program started");
    say(task, "recording with %s (%s)", task->profiler->name, task->profiler->summary);
    pass_on_warning(task);
    unsigned repeat = task->request->repeat;
    if (repeat <= 1)
        return run_once(task, err);

    bool is_fine = true;
    for (unsigned run = 1; is_fine && run <= repeat && (run == 1 || !signals_asked_to_stop());
         run++) {
        say(task, "run %u of %u", run, repeat);
        is_fine = run_once(task, err);
    }
    if (task->result->paths.count == 0)
        return false;
    if (!is_fine)
        say(task, "%s", err->message);
    say(task, "after a change, record again and compare: hotline diff %s --vs NEW...",
        buffer_text(&task->diff_line));
    return true;
}

static bool record_here(struct recording_task *task, struct error *err)
{
    struct saved_signals signals;
    signals_catch(&signals);
    bool recorded = prepare(task, err) && run_all(task, err);
    buffer_free(&task->diff_line);
    naming_free(&task->naming);
    job_free(&task->job);
    signals_restore(&signals);
    return recorded;
}

static bool record_elsewhere(struct recording_task *task, struct error *err)
{
    const char *folder = task->request->folder;
    int home = open(".", O_RDONLY | O_CLOEXEC);
    if (home < 0)
        return fail(err, 0, "cannot open the working folder: %s", strerror(errno));
    char *output = path_from_working_folder(task->request->output);
    task->output = output;
    bool recorded = (chdir(folder) == 0 ||
                     fail(err, 0, "cannot run the command in %s: %s", folder, strerror(errno))) &&
                    record_here(task, err);
    if (fchdir(home) != 0)
        recorded = fail(err, 0, "cannot return to the working folder: %s", strerror(errno));
    close(home);
    free(output);
    return recorded;
}

bool record(const struct record_request *request, FILE *messages, struct record_result *result,
            struct error *err)
{
    *result = (struct record_result){ .exit_status = -1 };
    if (request->repeat > RECORD_REPEAT_LIMIT)
        return fail(err, 0, "--repeat can be at most %d", RECORD_REPEAT_LIMIT);
    if (request->folder && !request->output)
        return fail(err, 0, "a recording made in another folder needs a name");
    struct recording_task task = {
        .request = request, .output = request->output, .messages = messages, .result = result
    };
    return request->folder ? record_elsewhere(&task, err) : record_here(&task, err);
}

void record_result_free(struct record_result *result)
{
    string_list_free(&result->paths);
}
