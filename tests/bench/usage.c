/* usage COMMAND...: runs it, then prints its CPU seconds and peak kilobytes on stderr.
 *
 * A child's peak memory starts at its parent's, so a parent as large as Python cannot measure a
 * small one. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 127 };

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int count, char **arguments)
{
    if (count < 2)
        return CANNOT_RUN;
    if (fork() == 0) {
        execvp(arguments[1], arguments + 1);
        perror(arguments[1]);
        _exit(CANNOT_RUN);
    }
    int status;
    struct rusage usage;
    if (wait(&status) < 0 || getrusage(RUSAGE_CHILDREN, &usage) < 0)
        return CANNOT_RUN;
    fprintf(stderr, "%f %ld\n", seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : CANNOT_RUN;
}
