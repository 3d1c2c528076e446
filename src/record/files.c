#include "record/files.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FOLDER_LIMIT = 16 };

bool file_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

static FILE *open_new(const char *path)
{
    char *folder = xstrdup(path);
    for (char *slash = folder; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(folder, 0777);
        *slash = '/';
    }
    free(folder);
    return fopen(path, "wbx");
}

static bool close_new(FILE *file, const char *path, struct error *err)
{
    bool written = file && !ferror(file);
    if (file && fclose(file) != 0)
        written = false;
    return written || fail(err, 0, "cannot write %s: %s", path, strerror(errno));
}

bool file_create(const char *path, struct span content, struct error *err)
{
    FILE *file = open_new(path);
    if (file)
        fwrite(content.start, 1, content.length, file);
    return close_new(file, path, err);
}

bool file_copy(const char *from, const char *to, struct error *err)
{
    FILE *in = fopen(from, "rb");
    if (!in)
        return fail(err, 0, "cannot read %s: %s", from, strerror(errno));
    FILE *out = open_new(to);
    char block[BUFSIZ];
    while (out && !ferror(out) && !ferror(in) && !feof(in))
        fwrite(block, 1, fread(block, 1, sizeof block, in), out);
    bool copied = close_new(out, to, err);
    if (ferror(in))
        copied = fail(err, 0, "cannot read %s", from);
    fclose(in);
    return copied;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);
}

char *path_from_working_folder(const char *path)
{
    char folder[PATH_MAX];
    if (path[0] == '/' || !getcwd(folder, sizeof folder))
        return xstrdup(path);
    return strcmp(path, ".") == 0 ? xstrdup(folder) : xasprintf("%s/%s", folder, path);
}
