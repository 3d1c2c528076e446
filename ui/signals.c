#include "ui/signals.h"

#include <stdbool.h>
#include <stddef.h>

#include "base/memory.h"

static const int ending_signals[] = { SIGHUP, SIGINT, SIGTERM, SIGQUIT };
static const int crash_signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT };

static volatile sig_atomic_t received;

static void note_signal(int number)
{
    if (received != SIGHUP && received != SIGTERM)
        received = number;
}

static void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action = { .sa_handler = handler, .sa_flags = flags };
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

static bool has_handler(int number, void (*handler)(int))
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == handler;
}

static sigset_t block_signals(void)
{
    sigset_t blocked, old;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGWINCH);
    for (size_t i = 0; i < COUNT(ending_signals); i++)
        sigaddset(&blocked, ending_signals[i]);
    sigprocmask(SIG_BLOCK, &blocked, &old);
    return old;
}

void ending_signals_block(void)
{
    block_signals();
}

sigset_t ending_signals_catch(void (*on_crash)(int))
{
    for (size_t i = 0; i < COUNT(ending_signals); i++)
        if (!has_handler(ending_signals[i], SIG_IGN))
            handle(ending_signals[i], note_signal, 0);
    for (size_t i = 0; i < COUNT(crash_signals); i++)
        if (has_handler(crash_signals[i], SIG_DFL))
            handle(crash_signals[i], on_crash, (int)SA_RESETHAND);
    return block_signals();
}

int ending_signals_received(void)
{
    return received;
}

void ending_signals_forget_interrupt(void)
{
    if (received == SIGINT || received == SIGQUIT)
        received = 0;
}

void ending_signals_release(const sigset_t *old_mask)
{
    for (size_t i = 0; i < COUNT(ending_signals); i++)
        if (has_handler(ending_signals[i], note_signal))
            handle(ending_signals[i], SIG_DFL, 0);
    sigprocmask(SIG_SETMASK, old_mask, NULL);
    if (received)
        raise(received);
}
