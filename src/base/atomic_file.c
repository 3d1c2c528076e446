#include "base/atomic_file.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

enum { NAME_ATTEMPTS = 100, PERMISSIONS = 0777 };

static void hold_signals(sigset_t *old)
{
    static const int held[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT(held); i++)
        sigaddset(&signals, held[i]);
    sigprocmask(SIG_BLOCK, &signals, old);
}

/* Not mkstemp, whose file is private whatever the umask says. */
static void open_temporary(struct atomic_file *file)
{
    char *folder = path_folder(file->path);
    int cause = EEXIST;
    for (int attempt = 0; !file->stream && cause == EEXIST && attempt < NAME_ATTEMPTS; attempt++) {
        char *name = xasprintf("%s/.hotline-%ld-%d", folder, (long)getpid(), attempt);
        file->stream = fopen(name, "wbx");
        cause = errno;
        if (file->stream)
            file->temporary = name;
        else
            free(name);
    }
    free(folder);
    errno = cause;
}

static bool fail_and_discard(struct atomic_file *file, struct error *err)
{
    error_set(err, 0, "cannot be written: %s", strerror(errno ? errno : EIO));
    atomic_file_discard(file);
    return false;
}

bool atomic_file_open(struct atomic_file *file, const char *path, struct error *err)
{
    /* A link stays a link: it is its target that is replaced. */
    char *target = realpath(path, NULL);
    *file = (struct atomic_file){ .path = target ? target : xstrdup(path) };
    sigprocmask(SIG_BLOCK, NULL, &file->old_signals);
    struct stat old;
    bool exists = stat(file->path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        file->stream = fopen(file->path, "wb");
    } else if (!exists || access(file->path, W_OK) == 0) {
        hold_signals(&file->old_signals);
        open_temporary(file);
    }
    if (!file->stream)
        return fail_and_discard(file, err);
    /* Some file systems have no permissions, which is no reason to fail. */
    if (exists && file->temporary)
        (void)fchmod(fileno(file->stream), old.st_mode & PERMISSIONS);
    return true;
}

bool atomic_file_commit(struct atomic_file *file, struct error *err)
{
    if (fflush(file->stream) != 0 || ferror(file->stream) ||
        (file->temporary && fsync(fileno(file->stream)) != 0 && errno != EINVAL))
        return fail_and_discard(file, err);
    bool closed = fclose(file->stream) == 0;
    file->stream = NULL;
    if (!closed || (file->temporary && rename(file->temporary, file->path) != 0))
        return fail_and_discard(file, err);
    free(file->temporary);
    file->temporary = NULL;
    atomic_file_discard(file);
    return true;
}

void atomic_file_discard(struct atomic_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    sigprocmask(SIG_SETMASK, &file->old_signals, NULL);
}
