#include "support/scratch_folder.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

struct scratch {
    char *path, *previous;
};

int enter_scratch_folder(void **state)
{
    const char *parent = getenv("TMPDIR");
    struct scratch *scratch = xcalloc(1, sizeof *scratch);
    scratch->path = xasprintf("%s/hotline-XXXXXX", parent && parent[0] == '/' ? parent : "/tmp");
    scratch->previous = realpath(".", NULL);
    *state = scratch;
    return !mkdtemp(scratch->path) || chdir(scratch->path) || mkdir("work", 0700) || chdir("work");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int leave_scratch_folder(void **state)
{
    struct scratch *scratch = *state;
    int failed = chdir(scratch->previous) ||
                 nftw(scratch->path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    free(scratch->path);
    free(scratch->previous);
    free(scratch);
    return failed;
}

void write_scratch_file(const char *path, const char *text)
{
    char *folder = xstrdup(path);
    for (char *slash = strchr(folder, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(folder, 0700);
        *slash = '/';
    }
    free(folder);
    FILE *file = fopen(path, "wb");
    if (!file || fputs(text, file) == EOF || fclose(file) != 0)
        fail_test("cannot write %s", path);
}
