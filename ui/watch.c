#include "ui/watch.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

static struct file_state state_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return (struct file_state){ 0 };
    return (struct file_state){ status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                (long long)status.st_ino };
}

static bool is_same(struct file_state a, struct file_state b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

size_t watch_poll(watch_list *files, const struct workspace *workspace)
{
    for (size_t i = 0; i < workspace->origins.count; i++) {
        const struct run_origin *origin = &workspace->origins.items[i];
        struct file_state now = state_of(origin->file.path);
        if (i == files->count)
            ARRAY_PUSH(*files, (struct watched_file){ now, now });
        struct watched_file *file = &files->items[i];
        bool has_settled = is_same(now, file->seen);
        file->seen = now;
        if (has_settled && !is_same(now, file->loaded) &&
            workspace_can_reload(workspace, origin->run)) {
            file->loaded = now;
            return origin->run;
        }
    }
    return NOT_FOUND;
}

static bool lacks_last_newline(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    bool is_plain_text = isprint(fgetc(file));
    bool lacks = is_plain_text && fseek(file, -1, SEEK_END) == 0 && fgetc(file) != '\n';
    fclose(file);
    return lacks;
}

bool ends_in_mid_row(const struct workspace *workspace, size_t run)
{
    if (strcmp(workspace->runs.items[run]->profile->recording.format, "collapsed") != 0)
        return false;
    for (size_t i = 0; i < workspace->origins.count; i++)
        if (workspace->origins.items[i].run == run &&
            lacks_last_newline(workspace->origins.items[i].file.path))
            return true;
    return false;
}
