/* Scalene's stacks, in each of the forms that its versions have written. */
#include <math.h>

#include "readers/scalene/scalene.h"

static void push_frame(struct scalene *scalene, struct span path, struct span name, uint32_t line)
{
    struct scalene_frame frame = {
        .file = builder_file(scalene->out, path),
        .line = line,
        .name = name.length ? builder_string(scalene->out, name) : NULL,
    };
    if (frame.file != NO_ID)
        ARRAY_PUSH(scalene->frames, frame);
}

/* "path name:line;", where the path may hold blanks. */
static void read_text_frame(struct scalene *scalene, struct span text)
{
    struct span number, path, name;
    uint32_t line = 0;
    span_take_suffix(&text, ";");
    if (span_split_last(text, ':', &text, &number) && span_split_last(text, ' ', &path, &name))
        push_frame(scalene, path, name, span_to_u32(number, &line) ? line : 0);
}

static void read_frame(struct scalene *scalene, const cJSON *frame)
{
    if (cJSON_IsString(frame)) {
        read_text_frame(scalene, json_as_text(frame));
    } else if (cJSON_IsArray(frame)) {
        struct span name = json_as_text(json_item(frame, 1));
        double line = json_as_number(json_item(frame, name.length ? 2 : 1));
        push_frame(scalene, json_as_text(json_item(frame, 0)), name, json_line_number(line));
    } else if (span_is(json_text(frame, "kind"), "py")) {
        push_frame(scalene, json_text(frame, "filename_or_module"),
                   json_text(frame, "display_name"), json_line_number(json_number(frame, "line")));
    }
}

void scalene_read_stacks(struct scalene *scalene, bool of_memory)
{
    for (JSON_ITEMS(&scalene->json)) {
        const cJSON *record = json_record(&scalene->json), *value = json_item(record, 1);
        for (JSON_EACH(frame, json_item(record, 0)))
            read_frame(scalene, frame);
        const cJSON *fraction =
            cJSON_IsArray(value) ? json_item(value, 3) : json_member(value, "cpu_samples");
        struct scalene_stack stack = {
            .frames_end = scalene->frames.count,
            .count = of_memory ? NAN : json_as_number(value),
            .fraction = of_memory ? NAN : json_as_number(fraction),
            .megabytes = of_memory ? json_as_number(value) : NAN,
        };
        ARRAY_PUSH(scalene->stacks, stack);
    }
}

/* A comprehension or lambda is part of the function around it, as in the tables. */
static bool is_part_of_caller(const struct profile *profile, const char *name, frame_id frame,
                              stack_id caller)
{
    return name && name[0] == '<' && caller != NO_ID &&
           stack_function(profile, caller) == profile->frames.items[frame].function;
}

static stack_id intern_stack(struct scalene *scalene, size_t start, size_t end)
{
    const struct profile *profile = builder_profile(scalene->out);
    stack_id stack = NO_ID;
    for (size_t i = start; i < end; i++) {
        frame_id frame = scalene_frame(scalene, scalene->frames.items[i]);
        if (is_part_of_caller(profile, scalene->frames.items[i].name, frame, stack))
            stack = profile->stacks.items[stack].parent;
        stack = builder_stack(scalene->out, stack, frame);
    }
    return stack;
}

void scalene_add_stacks(struct scalene *scalene, double whole)
{
    const struct profile *profile = builder_profile(scalene->out);
    metric_id time = profile_metric_with_role(profile, ROLE_TIME);
    metric_id allocated = profile_metric_with_role(profile, ROLE_ALLOCATED);
    double counted = 0;
    for (size_t i = 0; i < scalene->stacks.count; i++)
        counted += fmax(scalene->stacks.items[i].count, 0);
    for (size_t i = 0; i < scalene->stacks.count; i++) {
        const struct scalene_stack *stack = &scalene->stacks.items[i];
        size_t start = i ? stack[-1].frames_end : 0;
        struct sample sample = { .stack = intern_stack(scalene, start, stack->frames_end),
                                 .thread = NO_ID };
        double fraction = stack->count > 0 ? stack->count / counted : stack->fraction;
        if (fraction > 0)
            builder_add_sample(scalene->out, sample, time, fraction * whole);
        if (stack->megabytes > 0 && allocated != NO_ID)
            builder_add_sample(scalene->out, sample, allocated, stack->megabytes * MEGABYTE);
    }
}
