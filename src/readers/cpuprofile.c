/* V8's .cpuprofile, with a list of nodes or in the old form with a nested tree. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "input/json_find.h"
#include "readers/common/code_kind.h"
#include "readers/common/note.h"
#include "readers/common/stack_tree.h"
#include "readers/reader.h"

#define MICROSECOND 1e-6

static const struct json_kind cpuprofile_kind = {
    .name = "V8 CPU profile",
    .signs = { { "\"nodes\":[{\"id\":1,\"callFrame\":" },
               { "\"nodes\":[{\"callFrame\":" },
               { "\"nodes\":[", "\"startTime\":" },
               { "\"head\":{", "\"startTime\":" } },
};

struct node {
    function_id function; /* NO_ID for the root */
    double hits, seconds;
    size_t ticks_end;
};

struct line_ticks {
    uint32_t line;
    double ticks;
};

/* In the file's own ids. */
struct link {
    double parent, child;
};

struct timed_sample {
    double time;
    uint32_t node, order;
};

struct cpuprofile {
    struct json json;
    struct builder *out;
    ARRAY(struct node) nodes;
    ARRAY(struct line_ticks) ticks;
    ARRAY(struct link) links;
    stack_tree tree; /* numbered as the nodes are */
    struct id_map node_by_id, column_by_function;
    json_numbers samples, times;
    bool times_are_deltas, is_old_form;
    double start, end;
};

static file_id file_of_url(struct builder *out, struct span url)
{
    if (!span_take_prefix(&url, "file://"))
        return builder_file(out, url);
    struct buffer room = { 0 };
    struct span path = unescape(url, &room);
    bool has_drive =
        path.length > 2 && isalpha((unsigned char)path.start[1]) && path.start[2] == ':';
    file_id file = builder_file(out, span_from(path, has_drive));
    buffer_free(&room);
    return file;
}

/* A column is only named when it takes one to tell two functions apart. */
static function_id anonymous_function(struct cpuprofile *file, struct function_key key,
                                      uint32_t column)
{
    key.name = SPAN("(anonymous)");
    function_id function = builder_function(file->out, key);
    uint32_t *first_column = id_map_at(&file->column_by_function, function);
    if (*first_column == NO_ID)
        *first_column = column;
    if (*first_column == column)
        return function;
    char *name = xasprintf("(anonymous, column %u)", column);
    key.name = span_of(name);
    function = builder_function(file->out, key);
    free(name);
    return function;
}

static function_id read_function(struct cpuprofile *file, const cJSON *frame)
{
    struct function_key key = {
        .name = json_text(frame, "functionName"),
        .file = file_of_url(file->out, json_text(frame, "url")),
        .first_line = json_line_number(json_number(frame, "lineNumber") + 1),
        .kind = FUNCTION_OTHER,
    };
    if (key.name.length == 0)
        return anonymous_function(file, key,
                                  json_line_number(json_number(frame, "columnNumber") + 1));
    if (key.file == NO_ID && span_is(key.name, "(root)"))
        return NO_ID;
    if (key.file == NO_ID && guess_function_kind(key.name, SPAN(""), false) == FUNCTION_MARKER)
        key.kind = FUNCTION_MARKER;
    return builder_function(file->out, key);
}

static void register_id(struct cpuprofile *file, double number)
{
    uint32_t id = json_index(number, NO_ID), *node = id_map_at(&file->node_by_id, id);
    if (id == NO_ID || *node != NO_ID)
        json_fail(&file->json, "a node has no id, or the id of another");
    *node = (uint32_t)file->nodes.count;
}

/* Recurses for the old form, as deep as the JSON may nest. */
static void read_node(struct cpuprofile *file, const cJSON *record)
{
    const cJSON *frame = json_member(record, "callFrame");
    double id = json_number(record, "id"), parent = json_number(record, "parent");
    register_id(file, id);
    for (JSON_EACH(position, json_member(record, "positionTicks"))) {
        struct line_ticks ticks = { json_line_number(json_number(position, "line")),
                                    json_number(position, "ticks") };
        if (ticks.ticks > 0)
            ARRAY_PUSH(file->ticks, ticks);
    }
    struct node node = {
        .function = read_function(file, frame ? frame : record),
        .hits = fmax(json_number(record, "hitCount"), 0),
        .ticks_end = file->ticks.count,
    };
    frame_id caller = node.function == NO_ID ? NO_ID : builder_frame(file->out, node.function, 0);
    ARRAY_PUSH(file->nodes, node);
    ARRAY_PUSH(file->tree, (struct stack){ NO_ID, caller });
    if (parent > 0)
        ARRAY_PUSH(file->links, (struct link){ parent, id });
    for (JSON_EACH(child, json_member(record, "children"))) {
        bool is_nested = cJSON_IsObject(child);
        double child_id = is_nested ? json_number(child, "id") : json_as_number(child);
        ARRAY_PUSH(file->links, (struct link){ id, child_id });
        if (is_nested)
            read_node(file, child);
    }
}

static void read_member(struct cpuprofile *file, struct span key)
{
    struct json *json = &file->json;
    if (span_is(key, "nodes")) {
        for (JSON_ITEMS(json))
            read_node(file, json_record(json));
    } else if (span_is(key, "head")) {
        file->is_old_form = true;
        read_node(file, json_record(json));
    } else if (span_is(key, "samples")) {
        json_read_numbers(json, &file->samples);
    } else if (span_is(key, "timeDeltas") || span_is(key, "timestamps")) {
        file->times_are_deltas = span_is(key, "timeDeltas");
        file->times.count = 0;
        json_read_numbers(json, &file->times);
    } else if (span_is(key, "startTime")) {
        file->start = json_read_number(json);
    } else if (span_is(key, "endTime")) {
        file->end = json_read_number(json);
    } else {
        json_skip(json);
    }
}

static uint32_t node_with_id(struct cpuprofile *file, double id)
{
    uint32_t node = id_map_get(&file->node_by_id, json_index(id, NO_ID));
    if (isnan(id))
        json_refuse(&file->json, "a sample or a child is not the id of a node");
    else if (node == NO_ID)
        json_refuse(&file->json, "a sample or a node refers to node %g, which does not exist", id);
    return node;
}

static void link_nodes(struct cpuprofile *file)
{
    for (size_t i = 0; i < file->links.count; i++) {
        uint32_t parent = node_with_id(file, file->links.items[i].parent);
        uint32_t child = node_with_id(file, file->links.items[i].child);
        if (file->json.failed)
            return;
        uint32_t *known = &file->tree.items[child].parent;
        if (*known != NO_ID && *known != parent)
            json_refuse(&file->json, "node %g has two parents", file->links.items[i].child);
        *known = parent;
    }
}

static int by_time(const void *left, const void *right)
{
    const struct timed_sample *a = left, *b = right;
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->order, b->order);
}

/* A sample lasts until the next one. Returns how many there are. */
static double weigh_by_samples(struct cpuprofile *file)
{
    size_t count = file->samples.count;
    size_t first = !file->times_are_deltas && file->times.count > count; /* the start comes first */
    if (file->times.count != first + count)
        json_refuse(&file->json, "there are %zu samples and %zu times", count, file->times.count);
    ARRAY(struct timed_sample) samples = { 0 };
    double time = 0;
    for (uint32_t i = 0; i < count && !file->json.failed; i++) {
        time = (file->times_are_deltas ? time : 0) + file->times.items[first + i];
        if (!isfinite(time))
            json_refuse(&file->json, "sample %u has no time", i + 1);
        uint32_t node = node_with_id(file, file->samples.items[i]);
        ARRAY_PUSH(samples, (struct timed_sample){ time, node, i });
    }
    if (!file->json.failed) {
        ARRAY_SORT(samples, by_time);
        for (size_t i = 0; i + 1 < samples.count; i++)
            file->nodes.items[samples.items[i].node].seconds +=
                (samples.items[i + 1].time - samples.items[i].time) * MICROSECOND;
    }
    free(samples.items);
    return (double)count;
}

/* Without timed samples, the run is shared out by the nodes' own counts. Returns their sum. */
static double weigh_by_hits(struct cpuprofile *file, double elapsed)
{
    double hits = 0;
    for (size_t i = 0; i < file->nodes.count; i++)
        hits += file->nodes.items[i].hits;
    for (size_t i = 0; hits > 0 && i < file->nodes.count; i++)
        file->nodes.items[i].seconds = elapsed * file->nodes.items[i].hits / hits;
    return hits;
}

static double elapsed_seconds(const struct cpuprofile *file)
{
    if (file->times.count && !file->times_are_deltas)
        return (ARRAY_LAST(file->times) - file->times.items[0]) * MICROSECOND;
    return (file->end - file->start) * (file->is_old_form ? 1 : MICROSECOND);
}

static void add_node(struct cpuprofile *file, size_t index, stack_id stack, metric_id metric)
{
    const struct profile *profile = builder_profile(file->out);
    const struct node *node = &file->nodes.items[index];
    size_t first = index ? node[-1].ticks_end : 0;
    struct sample sample = { .stack = stack, .thread = NO_ID };
    double ticks = 0;
    for (size_t i = first; node->function != NO_ID && i < node->ticks_end; i++)
        ticks += file->ticks.items[i].ticks;
    if (ticks == 0) {
        builder_add_sample(file->out, sample, metric, node->seconds);
        return;
    }
    for (size_t i = first; i < node->ticks_end; i++) {
        struct line_ticks line = file->ticks.items[i];
        frame_id frame = builder_frame(file->out, node->function, line.line);
        sample.stack = builder_stack(file->out, profile->stacks.items[stack].parent, frame);
        builder_add_sample(file->out, sample, metric, node->seconds * (line.ticks / ticks));
    }
}

static void add_profile(struct cpuprofile *file, const stack_id *stacks)
{
    double elapsed = elapsed_seconds(file), total = 0;
    double count = file->samples.count && file->times.count ? weigh_by_samples(file)
                                                            : weigh_by_hits(file, elapsed);
    metric_id metric = builder_metric(file->out, ROLE_TIME);
    for (size_t i = 0; i < file->nodes.count; i++) {
        if (file->nodes.items[i].seconds > 0) {
            add_node(file, i, stacks[i], metric);
            total += file->nodes.items[i].seconds;
        }
    }
    if (total == 0)
        json_refuse(&file->json, "nothing was recorded: the CPU profile holds no timed samples");
    builder_set_sample_weight(file->out, metric, total / fmax(count, 1));
    builder_recording(file->out)->elapsed = elapsed >= 0 ? elapsed : NAN;
    builder_recording(file->out)->waits = WAITS_INCLUDED;
}

static void free_cpuprofile(struct cpuprofile *file)
{
    free(file->nodes.items);
    free(file->ticks.items);
    free(file->links.items);
    free(file->tree.items);
    id_map_free(&file->node_by_id);
    id_map_free(&file->column_by_function);
    free(file->samples.items);
    free(file->times.items);
}

static bool read_cpuprofile(struct input *in, struct builder *out, struct error *err)
{
    struct cpuprofile file = { .json = json_open(in, err), .out = out, .start = NAN, .end = NAN };
    json_enter_document(&file.json, &cpuprofile_kind);
    for (struct span key; json_next_key(&file.json, &key);)
        read_member(&file, key);
    json_leave_document(&file.json, &cpuprofile_kind);
    link_nodes(&file);
    stack_id *stacks = stack_tree_intern(&file.tree, out);
    if (!stacks)
        json_refuse(&file.json, "the nodes form a loop, so they are not a call tree");
    else if (!file.json.failed)
        add_profile(&file, stacks);
    free(stacks);
    free_cpuprofile(&file);
    return json_close(&file.json);
}

static enum match probe_cpuprofile(struct span head)
{
    size_t start = json_find(head, &cpuprofile_kind);
    bool is_sure = start != NOT_FOUND && span_contains(span_from(head, start), "\"functionName\"");
    return is_sure ? MATCH_SURE : MATCH_NO;
}

const struct reader cpuprofile_reader = {
    .name = "cpuprofile",
    .summary = "V8's .cpuprofile (Node.js, Chrome)",
    .probe = probe_cpuprofile,
    .read = read_cpuprofile,
};
