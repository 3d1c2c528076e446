/* Notices when an input file has changed and settled. It polls, which works on any file system. */
#ifndef HOTLINE_UI_WATCH_H
#define HOTLINE_UI_WATCH_H

#include "cli/workspace.h"

enum { WATCH_INTERVAL_MS = 250 };

struct file_state {
    long long size, seconds, nanoseconds, inode;
};

struct watched_file {
    struct file_state loaded, seen;
};

/* Numbered as the workspace's origins. A zeroed one starts at the first poll. */
typedef ARRAY(struct watched_file) watch_list;

/* The run of a file that changed and was the same at the last poll, or NOT_FOUND. */
size_t watch_poll(watch_list *files, const struct workspace *workspace);

/* Collapsed stacks have no end mark, so only a last row without its newline shows a writer at work.
 */
bool ends_in_mid_row(const struct workspace *workspace, size_t run);

#endif
