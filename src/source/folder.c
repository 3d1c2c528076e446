#include "source/folder.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/path.h"

enum { MOST_LISTED = 10000, MOST_SEARCHED = 3000 };

/* What these hold is installed or generated. */
static const char *const unsearched[] = {
    "site-packages", "dist-packages", "node_modules", "__pycache__", "venv", "build", "dist",
};

struct folder folder_open(const char *path)
{
    return (struct folder){ .path = path ? realpath(path, NULL) : NULL };
}

void folder_close(struct folder *folder)
{
    for (size_t i = 0; i < folder->paths.count; i++)
        string_list_free(&folder->paths.items[i]);
    free(folder->paths.items);
    string_pool_free(&folder->base_names);
    string_pool_free(&folder->names);
    free(folder->path);
}

static char *joined(const char *folder, const char *name)
{
    return xasprintf("%s/%s", strcmp(folder, "/") == 0 ? "" : folder, name);
}

static void list_names(struct folder *folder)
{
    folder->is_listed = true;
    DIR *listing = opendir(folder->path);
    if (!listing)
        return;
    for (struct dirent *entry; !folder->has_too_many_names && (entry = readdir(listing));)
        folder->has_too_many_names =
            string_pool_intern(&folder->names, span_of(entry->d_name)) >= MOST_LISTED;
    closedir(listing);
}

char *folder_find(struct folder *folder, const char *tail)
{
    if (!folder->path)
        return NULL;
    if (!folder->is_listed)
        list_names(folder);
    struct span first = { tail, strcspn(tail, "/") };
    if (!folder->has_too_many_names && string_pool_find(&folder->names, first) == NO_ID)
        return NULL;
    char *path = joined(folder->path, tail);
    if (path_is_regular_file(path))
        return path;
    free(path);
    return NULL;
}

static bool is_worth_searching(const char *name)
{
    for (size_t i = 0; i < COUNT(unsearched); i++)
        if (strcmp(name, unsearched[i]) == 0)
            return false;
    return name[0] != '.' && !span_ends_with(span_of(name), ".source");
}

static void note_file(struct folder *folder, const char *path)
{
    uint32_t name = string_pool_intern(&folder->base_names, span_of(path_base_name(path)));
    if (name == folder->paths.count)
        ARRAY_PUSH(folder->paths, (string_list){ 0 });
    string_list_add(&folder->paths.items[name], "%s", path);
}

static void visit(struct folder *folder, const char *parent, string_list *queue, size_t *seen)
{
    DIR *listing = opendir(parent);
    if (!listing)
        return;
    for (struct dirent *entry; *seen < MOST_SEARCHED && (entry = readdir(listing)); ++*seen) {
        char *path = joined(parent, entry->d_name);
        struct stat status;
        if (is_worth_searching(entry->d_name) && lstat(path, &status) == 0) {
            if (S_ISDIR(status.st_mode))
                string_list_add(queue, "%s", path);
            else if (S_ISREG(status.st_mode))
                note_file(folder, path);
        }
        free(path);
    }
    closedir(listing);
}

/* Breadth first, so that the limit cuts off the deepest files. */
static void index_files(struct folder *folder)
{
    folder->is_searched = true;
    string_list queue = { 0 };
    string_list_add(&queue, "%s", folder->path);
    for (size_t next = 0, seen = 0; next < queue.count && seen < MOST_SEARCHED; next++)
        visit(folder, queue.items[next], &queue, &seen);
    string_list_free(&queue);
}

char *folder_search(struct folder *folder, const char *tail)
{
    if (!folder->path)
        return NULL;
    if (!folder->is_searched)
        index_files(folder);
    uint32_t name = string_pool_find(&folder->base_names, span_of(path_base_name(tail)));
    const char *found = NULL;
    for (size_t i = 0; name != NO_ID && i < folder->paths.items[name].count; i++) {
        struct span path = span_of(folder->paths.items[name].items[i]);
        if (!span_take_suffix(&path, tail) || !span_ends_with(path, "/"))
            continue;
        if (found)
            return NULL;
        found = path.start;
    }
    return found ? xstrdup(found) : NULL;
}
