#include "model/profile.h"

#include <ctype.h>
#include <stdlib.h>

static void metric_free(struct metric *metric)
{
    free(metric->samples.items);
    free(metric->frames.items);
    free(metric->function_totals.items);
    free(metric->edge_selves.items);
    free(metric->edge_totals.items);
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    for (size_t i = 0; i < profile->metrics.count; i++)
        metric_free(&profile->metrics.items[i]);
    for (size_t i = 0; i < profile->files.count; i++) {
        free(profile->files.items[i].source.items);
        id_table_free(&profile->files.items[i].line_index);
    }
    for (size_t i = 0; i < profile->operations.count; i++)
        free(profile->operations.items[i].durations.items);
    void *tables[] = {
        profile->metrics.items,
        profile->files.items,
        profile->functions.items,
        profile->function_calls.items,
        profile->lines.items,
        profile->frames.items,
        profile->stacks.items,
        profile->samples.items,
        profile->threads.items,
        profile->edges.items,
        profile->edge_calls.items,
        profile->edge_recursions.items,
        profile->function_recursions.items,
        profile->leaks.items,
        profile->memory_points.items,
        profile->operations.items,
        profile->counters.items,
    };
    for (size_t i = 0; i < COUNT(tables); i++)
        free(tables[i]);
    string_list_free(&profile->caveats);
    string_pool_free(&profile->strings);
    string_pool_free(&profile->paths);
    arena_free(&profile->source_text);
    id_map_free(&profile->leak_index);
    free(profile);
}

metric_id profile_metric_with_role(const struct profile *profile, enum role role)
{
    metric_id preferred = profile->recording.default_metric;
    if (preferred < profile->metrics.count && profile->metrics.items[preferred].role == role)
        return preferred;
    for (metric_id id = 0; id < profile->metrics.count; id++)
        if (profile->metrics.items[id].role == role)
            return id;
    return NO_ID;
}

metric_id profile_metric_named(const struct profile *profile, const char *name)
{
    for (metric_id id = 0; id < profile->metrics.count; id++)
        if (strcmp(profile->metrics.items[id].name, name) == 0)
            return id;
    return NO_ID;
}

file_id profile_find_file(const struct profile *profile, const char *path)
{
    return path ? string_pool_find(&profile->paths, span_of(path)) : NO_ID;
}

line_id profile_find_line(const struct profile *profile, file_id file, uint32_t number)
{
    if (file == NO_ID)
        return NO_ID;
    const struct id_table *index = &profile->files.items[file].line_index;
    struct id_search search = id_search_start(hash_mix(number));
    for (line_id id; (id = id_table_next(index, &search)) != NO_ID;)
        if (profile->lines.items[id].number == number)
            return id;
    return NO_ID;
}

const struct leak *profile_leak_at(const struct profile *profile, line_id line)
{
    uint32_t id = id_map_get(&profile->leak_index, line);
    return id == NO_ID ? NULL : &profile->leaks.items[id];
}

bool looked_for_leaks(const struct profile *profile)
{
    return profile->leaks.count || (profile->recording.recorder == RECORDER_SCALENE &&
                                    profile_metric_with_role(profile, ROLE_PEAK_MEMORY) != NO_ID);
}

bool is_bare_address(struct span name)
{
    if (!span_take_prefix(&name, "0x"))
        return false;
    for (size_t i = 0; i < name.length; i++)
        if (!isxdigit((unsigned char)name.start[i]))
            return false;
    return true;
}

const char *profile_path(const struct profile *profile, file_id file)
{
    return file == NO_ID ? NULL : profile->files.items[file].path;
}

const char *profile_function_name(const struct profile *profile, function_id function)
{
    return function == NO_ID ? NULL : profile->functions.items[function].name;
}

static int compare_with_line(const void *number, const void *line)
{
    return ORDER(*(const uint32_t *)number, ((const struct embedded_line *)line)->number);
}

const char *profile_embedded_line(const struct profile *profile, file_id file, uint32_t number)
{
    if (file == NO_ID || profile->files.items[file].source.count == 0)
        return NULL;
    const struct file *owner = &profile->files.items[file];
    const struct embedded_line *line =
        bsearch(&number, owner->source.items, owner->source.count, sizeof *line, compare_with_line);
    return line ? line->text : NULL;
}

struct place place_of_function(const struct profile *profile, function_id function)
{
    if (function == NO_ID)
        return NO_PLACE;
    const struct function *found = &profile->functions.items[function];
    return (struct place){ found->file, found->first_line, function };
}

struct place place_of_line(const struct profile *profile, line_id line)
{
    return line == NO_ID ? NO_PLACE : place_of_frame(profile, profile->lines.items[line].frame);
}

struct place place_of_frame(const struct profile *profile, frame_id frame)
{
    if (frame == NO_ID)
        return NO_PLACE;
    struct frame found = profile->frames.items[frame];
    if (found.line == NO_ID)
        return place_of_function(profile, found.function);
    const struct line *line = &profile->lines.items[found.line];
    return (struct place){ line->file, line->number, found.function };
}
