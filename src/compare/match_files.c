/* A file is the same file under another root folder, and under another name. */
#include <stdlib.h>

#include "base/path.h"
#include "compare/match.h"

enum { LONGEST_TAIL = 8 };

struct tail_search {
    const struct clues *clues;
    size_t parts;
};

static uint64_t whole_path(void *context, enum side side, file_id file)
{
    const struct clues *clues = context;
    return key_of_text(span_of(profile_path(clues->sides[side].profile, file)));
}

static uint64_t path_tail(void *context, enum side side, file_id file)
{
    const struct tail_search *search = context;
    const char *path = profile_path(search->clues->sides[side].profile, file);
    if (search->parts == 1 && strcmp(path_base_name(path), "__init__.py") == 0)
        return NO_KEY; /* only its folder names it */
    uint64_t key = 1;
    size_t end = strlen(path);
    for (size_t part = 0; part < search->parts && end > 0; part++) {
        size_t start = end;
        while (start > 0 && !path_is_separator(path[start - 1]))
            start--;
        key = key_with(key, hash_bytes((struct span){ path + start, end - start }));
        end = start ? start - 1 : 0;
    }
    return key;
}

void match_files_by_path(struct clues *clues)
{
    struct matching *files = &clues->pairing->of[ROW_FILE];
    matching_run(files, &(struct pass){ whole_path }, clues);
    for (struct tail_search search = { clues, LONGEST_TAIL }; search.parts > 0; search.parts--)
        matching_run(files, &(struct pass){ path_tail }, &search);
}

/* For each file, the one file that all its paired functions are in on the other side; or NO_ID. */
static file_id *find_destinations(const struct clues *clues, enum side side)
{
    const struct profile *own = clues->sides[side].profile;
    const struct profile *other = clues->sides[other_side(side)].profile;
    const struct matching *files = &clues->pairing->of[ROW_FILE];
    file_id *destinations = ids_new(own->files.count);
    bool *is_split = xcalloc(own->files.count, sizeof *is_split);
    for (function_id id = 0; id < own->functions.count; id++) {
        function_id partner = matching_partner(&clues->pairing->of[ROW_FUNCTION], side, id);
        file_id from = own->functions.items[id].file, to = place_of_function(other, partner).file;
        if (from == NO_ID || to == NO_ID || matching_partner(files, other_side(side), to) != NO_ID)
            continue;
        is_split[from] |= destinations[from] != NO_ID && destinations[from] != to;
        destinations[from] = is_split[from] ? NO_ID : to;
    }
    free(is_split);
    return destinations;
}

bool match_files_by_functions(struct clues *clues)
{
    struct matching *files = &clues->pairing->of[ROW_FILE];
    if (matching_is_complete(files))
        return false;
    size_t paired_before = files->pair_count;
    file_id *forward = find_destinations(clues, SIDE_BASE);
    file_id *backward = find_destinations(clues, SIDE_NEW);
    for (file_id file = 0; file < files->counts[SIDE_BASE]; file++)
        if (translated(backward, forward[file]) == file)
            matching_pair(files, file, forward[file]);
    free(forward);
    free(backward);
    return files->pair_count > paired_before;
}
