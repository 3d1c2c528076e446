#include "model/builder.h"

#include <math.h>
#include <stdlib.h>

#include "model/builder_state.h"

struct builder *builder_new(void)
{
    struct builder *builder = xcalloc(1, sizeof *builder);
    struct profile *profile = builder->profile = xcalloc(1, sizeof *profile);
    profile->recording = (struct recording){
        .format = "",
        .elapsed = NAN,
        .peak_memory = NAN,
        .peak_memory_line = NO_ID,
        .gpu_busy = NAN,
        .gpu_window = NAN,
    };
    for (size_t group = 0; group < COUNTER_GROUP_COUNT; group++)
        profile->counter_summaries[group].total = NAN;
    return builder;
}

void builder_discard(struct builder *builder)
{
    profile_free(builder->profile);
    id_table_free(&builder->functions);
    id_table_free(&builder->stacks);
    id_table_free(&builder->edges);
    id_table_free(&builder->samples);
    string_pool_free(&builder->thread_keys);
    id_map_free(&builder->operations);
    id_map_free(&builder->counters);
    free(builder->lineless_frames.items);
    id_map_free(&builder->other_frames);
    free(builder->first_samples.items);
    free(builder);
}

struct profile *builder_finish(struct builder *builder, struct error *err)
{
    struct profile *profile = builder->profile;
    bool valid = !builder->too_many_metrics ||
                 fail(err, 0, "has more than the limit of %d metrics", METRIC_LIMIT);
    name_threads(profile, &builder->thread_keys);
    builder->profile = NULL;
    builder_discard(builder);
    if (valid && freeze_profile(profile, err))
        return profile;
    profile_free(profile);
    return NULL;
}

const struct profile *builder_profile(const struct builder *builder)
{
    return builder->profile;
}

struct recording *builder_recording(struct builder *builder)
{
    return &builder->profile->recording;
}

void builder_add_caveat(struct builder *builder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ARRAY_PUSH(builder->profile->caveats, xvasprintf(format, arguments));
    va_end(arguments);
}

/* The profile holds C strings, and equal ones must be one pointer. */
static struct span up_to_nul(struct span text)
{
    return span_head(text, span_find_byte(text, '\0'));
}

static uint32_t intern(struct builder *builder, struct span text)
{
    return string_pool_intern(&builder->profile->strings, up_to_nul(text));
}

const char *builder_string(struct builder *builder, struct span text)
{
    uint32_t id = intern(builder, text);
    return string_pool_text(&builder->profile->strings, id);
}

static const char *string_or_null(struct builder *builder, struct span text)
{
    return text.length && text.start[0] ? builder_string(builder, text) : NULL;
}

metric_id builder_named_metric(struct builder *builder, struct span name, enum unit unit,
                               enum role role)
{
    struct profile *profile = builder->profile;
    struct metric metric = {
        .name = builder_string(builder, name),
        .unit = unit,
        .role = role,
        .stated_total = NAN,
        .sample_weight = unit == UNIT_SAMPLES,
    };
    metric_id id = profile_metric_named(profile, metric.name);
    if (id != NO_ID)
        return id;
    if (profile->metrics.count == METRIC_LIMIT)
        builder->too_many_metrics = true;
    else
        ARRAY_PUSH(profile->metrics, metric);
    return (metric_id)profile->metrics.count - 1;
}

metric_id builder_metric(struct builder *builder, enum role role)
{
    return builder_named_metric(builder, span_of(roles[role].name), roles[role].unit, role);
}

void builder_state_total(struct builder *builder, metric_id metric, double total)
{
    struct metric *target = metric_at(builder, metric);
    target->stated_total = role_combine(target->role, target->stated_total, total);
}

void builder_set_sample_weight(struct builder *builder, metric_id metric, double weight)
{
    metric_at(builder, metric)->sample_weight = weight;
}

file_id builder_file(struct builder *builder, struct span path)
{
    struct profile *profile = builder->profile;
    path = up_to_nul(path);
    if (path.length == 0)
        return NO_ID;
    file_id id = string_pool_intern(&profile->paths, path);
    if (id == profile->files.count)
        ARRAY_PUSH(profile->files, (struct file){ .path = string_pool_text(&profile->paths, id) });
    return id;
}

void builder_gather_addresses(struct builder *builder)
{
    builder->gathers_addresses = true;
}

function_id builder_function(struct builder *builder, struct function_key key)
{
    struct profile *profile = builder->profile;
    if (builder->gathers_addresses && is_bare_address(key.name))
        key.name = SPAN("0x... (unnamed)");
    struct function wanted = {
        .name = builder_string(builder, key.name),
        .module = string_or_null(builder, key.module),
        .file = key.file,
        .first_line = key.first_line,
        .kind = key.kind,
    };
    uint64_t hash =
        hash_mix(hash_mix((uintptr_t)wanted.name ^ (uint64_t)(uintptr_t)wanted.module << 20) +
                 pair_key(key.file, key.first_line));
    struct id_search search = id_search_start(hash);
    for (function_id id; (id = id_table_next(&builder->functions, &search)) != NO_ID;) {
        const struct function *known = &profile->functions.items[id];
        if (known->name == wanted.name && known->module == wanted.module &&
            known->file == wanted.file && known->first_line == wanted.first_line)
            return id;
    }
    function_id id = (function_id)profile->functions.count;
    id_table_add(&builder->functions, hash, id);
    ARRAY_PUSH(profile->functions, wanted);
    ARRAY_PUSH(builder->lineless_frames, NO_ID);
    return id;
}

static line_id intern_line(struct profile *profile, file_id file, uint32_t number)
{
    if (file == NO_ID || number == 0)
        return NO_ID;
    line_id id = profile_find_line(profile, file, number);
    if (id == NO_ID) {
        id = (line_id)profile->lines.count;
        id_table_add(&profile->files.items[file].line_index, hash_mix(number), id);
        ARRAY_PUSH(profile->lines, (struct line){ file, number, NO_ID });
    }
    return id;
}

static frame_id *frame_slot(struct builder *builder, struct frame frame)
{
    struct profile *profile = builder->profile;
    if (frame.line != NO_ID) {
        frame_id *first = &profile->lines.items[frame.line].frame;
        if (*first == NO_ID || profile->frames.items[*first].function == frame.function)
            return first;
    } else if (frame.function != NO_ID) {
        return &builder->lineless_frames.items[frame.function];
    }
    return id_map_at(&builder->other_frames, pair_key(frame.function, frame.line));
}

frame_id builder_frame_in(struct builder *builder, function_id function, file_id file,
                          uint32_t line)
{
    struct profile *profile = builder->profile;
    struct frame frame = { function, intern_line(profile, file, line) };
    frame_id *id = frame_slot(builder, frame);
    if (*id == NO_ID) {
        *id = (frame_id)profile->frames.count;
        ARRAY_PUSH(profile->frames, frame);
    }
    return *id;
}

frame_id builder_frame(struct builder *builder, function_id function, uint32_t line)
{
    return builder_frame_in(builder, function, builder->profile->functions.items[function].file,
                            line);
}

void builder_add_source_line(struct builder *builder, file_id file, uint32_t line, struct span text)
{
    struct profile *profile = builder->profile;
    if (file == NO_ID || line == 0)
        return;
    struct embedded_line embedded = { line, arena_copy(&profile->source_text, text) };
    ARRAY_PUSH(profile->files.items[file].source, embedded);
}

static stack_id push_stack(struct profile *profile, struct stack stack)
{
    ARRAY_PUSH(profile->stacks, stack);
    return (stack_id)profile->stacks.count - 1;
}

static bool is_stack(const struct profile *profile, stack_id id, struct stack stack)
{
    return profile->stacks.items[id].parent == stack.parent &&
           profile->stacks.items[id].frame == stack.frame;
}

/* Most stacks are made straight after their parent. Only the others need the table. */
stack_id builder_stack(struct builder *builder, stack_id parent, frame_id frame)
{
    struct profile *profile = builder->profile;
    struct stack stack = { parent, frame };
    stack_id next = parent + 1;
    if (next == profile->stacks.count)
        return push_stack(profile, stack);
    if (is_stack(profile, next, stack))
        return next;
    uint64_t hash = hash_mix(pair_key(parent, frame));
    struct id_search search = id_search_start(hash);
    for (stack_id id; (id = id_table_next(&builder->stacks, &search)) != NO_ID;)
        if (is_stack(profile, id, stack))
            return id;
    id_table_add(&builder->stacks, hash, (stack_id)profile->stacks.count);
    return push_stack(profile, stack);
}

static uint32_t push_sample(struct profile *profile, struct sample sample)
{
    ARRAY_PUSH(profile->samples, sample);
    return (uint32_t)profile->samples.count - 1;
}

static bool is_sample(const struct profile *profile, uint32_t id, struct sample sample)
{
    struct sample known = profile->samples.items[id];
    return known.stack == sample.stack && known.thread == sample.thread &&
           known.state == sample.state;
}

static uint32_t intern_sample(struct builder *builder, struct sample sample)
{
    struct profile *profile = builder->profile;
    if (sample.stack != NO_ID) {
        while (builder->first_samples.count <= sample.stack)
            ARRAY_PUSH(builder->first_samples, NO_ID);
        uint32_t *first = &builder->first_samples.items[sample.stack];
        if (*first == NO_ID)
            *first = push_sample(profile, sample);
        if (is_sample(profile, *first, sample))
            return *first;
    }
    uint64_t hash = hash_mix(pair_key(sample.stack, sample.thread)) + sample.state;
    struct id_search search = id_search_start(hash);
    for (uint32_t id; (id = id_table_next(&builder->samples, &search)) != NO_ID;)
        if (is_sample(profile, id, sample))
            return id;
    id_table_add(&builder->samples, hash, (uint32_t)profile->samples.count);
    return push_sample(profile, sample);
}

void builder_add_sample(struct builder *builder, struct sample sample, metric_id metric,
                        double amount)
{
    struct metric *target = metric_at(builder, metric);
    add_figure(&target->samples, intern_sample(builder, sample), target->role, amount, 0);
}

thread_id builder_thread(struct builder *builder, struct span key, struct span name,
                         struct span process)
{
    struct profile *profile = builder->profile;
    thread_id id = string_pool_intern(&builder->thread_keys, up_to_nul(key));
    if (id == profile->threads.count)
        ARRAY_PUSH(profile->threads, (struct thread){ 0 });
    struct thread *thread = &profile->threads.items[id];
    if (!thread->name)
        thread->name = string_or_null(builder, name);
    if (!thread->process)
        thread->process = string_or_null(builder, process);
    return id;
}

void builder_mark_gpu_stream(struct builder *builder, thread_id thread)
{
    builder->profile->threads.items[thread].is_gpu_stream = true;
}
