#include "ui/carry.h"

#include <stdlib.h>

#include "compare/comparison.h"

struct scope carry_scope(struct scope scope, const struct profile *from, const struct profile *to)
{
    struct scope carried = counterpart_scope(from, scope, to);
    if (carried.metric == NO_ID)
        carried.metric = to->recording.default_metric;
    if (carried.threads && !memchr(carried.threads, true, to->threads.count)) {
        scope_free(&carried);
        carried.threads = NULL;
    }
    if (from->recording.is_python != to->recording.is_python)
        carried.bucket = NO_BUCKET;
    return carried;
}

static file_id carry_file(file_id file, const struct profile *from, const struct profile *to)
{
    return profile_find_file(to, profile_path(from, file));
}

/* Of several functions of one name in a file, the nearest. */
static function_id carry_function(function_id function, const struct profile *from,
                                  const struct profile *to)
{
    if (function == NO_ID)
        return NO_ID;
    const struct function *old = &from->functions.items[function];
    file_id file = carry_file(old->file, from, to);
    function_id nearest = NO_ID;
    long long least = 0;
    for (function_id id = 0; id < to->functions.count; id++) {
        const struct function *candidate = &to->functions.items[id];
        if (candidate->file != file || strcmp(candidate->name, old->name) != 0)
            continue;
        long long distance = llabs((long long)candidate->first_line - old->first_line);
        if (nearest == NO_ID || distance < least) {
            nearest = id;
            least = distance;
        }
    }
    return nearest;
}

struct selection carry_selection(struct selection selection, const struct profile *from,
                                 const struct profile *to)
{
    selection.function = carry_function(selection.function, from, to);
    selection.place.function = carry_function(selection.place.function, from, to);
    selection.place.file = carry_file(selection.place.file, from, to);
    return selection;
}
