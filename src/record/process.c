#include "record/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { TICK_NANOSECONDS = 10000000, GRACE_TICKS = 30, EXIT_CANNOT_RUN = 127 };

static const int stop_signals[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP };

static volatile sig_atomic_t asked_to_stop, signal_to_pass_on;

static void note_signal(int number, siginfo_t *origin, void *context)
{
    (void)context;
    asked_to_stop = 1;
    bool was_typed = (number == SIGINT || number == SIGQUIT) && origin->si_code != SI_USER;
    if (!was_typed) /* the terminal tells the program itself */
        signal_to_pass_on = number;
}

void signals_catch(struct saved_signals *saved)
{
    _Static_assert(COUNT(saved->actions) == COUNT(stop_signals), "one action for each signal");
    asked_to_stop = signal_to_pass_on = 0;
    struct sigaction action = { .sa_sigaction = note_signal, .sa_flags = SA_SIGINFO | SA_RESTART };
    sigset_t caught;
    sigemptyset(&caught);
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < COUNT(stop_signals); i++) {
        sigaction(stop_signals[i], NULL, &saved->actions[i]);
        if (saved->actions[i].sa_handler != SIG_IGN) /* as under nohup */
            sigaction(stop_signals[i], &action, NULL);
        sigaddset(&caught, stop_signals[i]);
    }
    sigprocmask(SIG_UNBLOCK, &caught, &saved->mask);
}

void signals_restore(const struct saved_signals *saved)
{
    sigprocmask(SIG_SETMASK, &saved->mask, NULL);
    for (size_t i = 0; i < COUNT(stop_signals); i++)
        sigaction(stop_signals[i], &saved->actions[i], NULL);
}

bool signals_asked_to_stop(void)
{
    return asked_to_stop;
}

static void leave_terminal(const struct launch *launch)
{
    setsid();
    int input = launch->input ? launch->input : open("/dev/null", O_RDONLY | O_CLOEXEC);
    int log = open(launch->log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (input < 0 || log < 0)
        _exit(EXIT_CANNOT_RUN);
    dup2(input, STDIN_FILENO);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
}

static void wait_at_gate(const int gate[2])
{
    close(gate[1]);
    for (char byte; read(gate[0], &byte, 1) > 0;)
        continue;
}

static _Noreturn void become(const struct launch *launch)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
#ifdef __linux__
    prctl(PR_SET_PTRACER, (unsigned long)getppid(), 0UL, 0UL, 0UL);
#endif
    if (launch->log)
        leave_terminal(launch);
    if (launch->gate)
        wait_at_gate(launch->gate);
    for (size_t i = 0; launch->environment && i < launch->environment->count; i++)
        putenv(launch->environment->items[i]);

    char **words = xcalloc(launch->command->count + 1, sizeof *words);
    memcpy(words, launch->command->items, launch->command->count * sizeof *words);
    execvp(words[0], words);
    dprintf(STDERR_FILENO, "hotline: cannot start the command: %s\n", strerror(errno));
    _exit(EXIT_CANNOT_RUN);
}

pid_t process_start(const struct launch *launch, struct error *err)
{
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0)
        become(launch);
    if (pid < 0)
        error_set(err, 0, "cannot start %s: %s", launch->command->items[0], strerror(errno));
    return pid;
}

int process_wait(pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

bool process_succeeds(const struct launch *launch)
{
    struct error ignored;
    pid_t pid = process_start(launch, &ignored);
    return pid > 0 && process_wait(pid) == 0;
}

/* 0 when there is none. */
static pid_t lock_holder(const char *path)
{
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return 0;
    struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET };
    bool is_held = fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && lock.l_pid > 0;
    close(file);
    return is_held ? lock.l_pid : 0;
}

static void revive(struct companion *companion)
{
    if (companion->pid <= 0 || waitpid(companion->pid, NULL, WNOHANG) == 0)
        return;
    struct stat output;
    struct error ignored;
    bool is_done = stat(companion->output, &output) == 0 && output.st_size > 0;
    companion->pid =
        is_done || companion->tries_left-- == 0 ? 0 : process_start(&companion->retry, &ignored);
}

int process_supervise(pid_t pid, const char *lock_path, struct companion *companion)
{
    int status = 0;
    for (int ticks_since_signal = 0;;) {
        if (pid && waitpid(pid, &status, WNOHANG) != 0)
            pid = 0;
        pid_t inner = lock_holder(lock_path);
        if (!pid && !inner)
            return status;
        if (companion)
            revive(companion);
        /* A signal sent to the whole group has reached the program already. A second one would
         * cut its cleaning up short, so it gets a moment first. */
        if (signal_to_pass_on && ++ticks_since_signal >= GRACE_TICKS) {
            kill(inner ? inner : pid, signal_to_pass_on);
            signal_to_pass_on = ticks_since_signal = 0;
        }
        nanosleep(&(struct timespec){ .tv_nsec = TICK_NANOSECONDS }, NULL);
    }
}
