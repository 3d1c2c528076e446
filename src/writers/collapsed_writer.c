/* Collapsed stacks of the default metric, as py-spy spells them. */
#include <math.h>
#include <stdlib.h>

#include "model/builder.h"
#include "readers/collapsed/syntax.h"
#include "readers/common/note.h"
#include "writers/samples.h"
#include "writers/spelling.h"
#include "writers/writer.h"

/* From here on the digits that we print leave no room for a fraction. */
#define WHOLE_FROM 1e12

/* Whether a file without our note would be read as the same kind of recording. */
static bool is_plain_recording(const struct profile *profile)
{
    const struct metric *metric = default_metric(profile);
    const struct recording *recording = &profile->recording;
    return metric->unit == UNIT_SAMPLES && metric->role == ROLE_TIME &&
           metric->sample_weight == 1 && strcmp(metric->name, "samples") == 0 &&
           (recording->recorder == RECORDER_PY_SPY || recording->recorder == RECORDER_UNKNOWN) &&
           recording->waits == WAITS_UNKNOWN && isnan(recording->elapsed) &&
           unplaced_cost(profile, metric) == 0;
}

static frame_id *spell_frames(const struct profile *profile, struct builder *out, bool *is_plain)
{
    frame_id *frames = ids_new(profile->frames.count);
    struct buffer text = { 0 };
    for (frame_id id = 0; id < profile->frames.count; id++) {
        buffer_truncate(&text, 0);
        *is_plain &= spell_frame(&text, profile, id);
        struct function_key key = { .name = buffer_span(&text), .file = NO_ID };
        /* Such a frame could pass for the rest of a thread's name. */
        *is_plain &= profile->threads.count == 0 || span_ends_with(key.name, ")");
        frames[id] = builder_frame(out, builder_function(out, key), 0);
    }
    buffer_free(&text);
    return frames;
}

static stack_id *spell_stacks(const struct profile *profile, struct builder *out, bool *is_plain)
{
    frame_id *frames = spell_frames(profile, out, is_plain);
    stack_id *stacks = ids_new(profile->stacks.count);
    for (stack_id id = 0; id < profile->stacks.count; id++) {
        struct stack stack = profile->stacks.items[id];
        stacks[id] = builder_stack(out, stack.parent == NO_ID ? NO_ID : stacks[stack.parent],
                                   frames[stack.frame]);
    }
    free(frames);
    return stacks;
}

/* A profile whose functions are the spellings of frames, so that what is spelt alike adds up. */
static struct profile *spell_profile(const struct profile *profile, bool *is_plain,
                                     struct error *err)
{
    const struct metric *metric = default_metric(profile);
    struct builder *out = builder_new();
    metric_id weights = builder_metric(out, ROLE_OTHER);
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        builder_thread(out, span_of(thread->name), span_of(thread->name), span_of(thread->process));
    }
    stack_id *stacks = spell_stacks(profile, out, is_plain);
    for (size_t i = 0; i < profile->samples.count; i++) {
        struct sample sample = profile->samples.items[i];
        sample =
            (struct sample){ sample.stack == NO_ID ? NO_ID : stacks[sample.stack], sample.thread };
        builder_add_sample(out, sample, weights, metric->samples.items[i]);
    }
    free(stacks);
    return builder_finish(out, err);
}

static bool spelling_is_plain(const struct profile *spelt)
{
    bool is_plain = true;
    struct buffer text = { 0 };
    for (size_t i = 0; i < spelt->threads.count; i++)
        is_plain &= spell_thread(&text, &spelt->threads.items[i], 0);
    buffer_free(&text);
    for (stack_id id = 0; id < spelt->stacks.count; id++)
        if (spelt->stacks.items[id].parent == NO_ID)
            is_plain &=
                !reads_as_prose(span_of(profile_function_name(spelt, stack_function(spelt, id))));
    return is_plain;
}

static void add_stack(struct buffer *row, const struct profile *spelt, stack_id leaf, id_list *path)
{
    path->count = 0;
    for (stack_id stack = leaf; stack != NO_ID; stack = spelt->stacks.items[stack].parent)
        ARRAY_PUSH(*path, stack_function(spelt, stack));
    for (size_t i = path->count; i-- > 0;) {
        if (row->length)
            buffer_add_byte(row, ';');
        buffer_add_text(row, profile_function_name(spelt, path->items[i]));
    }
}

static void print_row(const char *stack, double weight, FILE *out)
{
    if (weight >= WHOLE_FROM)
        fprintf(out, "%s %.0f\n", stack, weight);
    else if (weight > 0)
        fprintf(out, "%s %.12g\n", stack, weight);
}

static void print_rows(const struct profile *spelt, const struct metric *metric, FILE *out)
{
    id_list order = order_samples(spelt), path = { 0 };
    struct buffer row = { 0 };
    thread_id thread = NO_ID;
    size_t thread_count = 0, owner_length = 0;
    for (size_t i = 0; i < order.count; i++) {
        struct sample sample = spelt->samples.items[order.items[i]];
        double weight =
            written_amount(metric, default_metric(spelt)->samples.items[order.items[i]]);
        if (weight == 0)
            continue;
        if (sample.thread != thread) {
            thread = sample.thread;
            buffer_truncate(&row, 0);
            if (thread != NO_ID)
                spell_thread(&row, &spelt->threads.items[thread], ++thread_count);
            owner_length = row.length;
        }
        buffer_truncate(&row, owner_length);
        add_stack(&row, spelt, sample.stack, &path);
        print_row(buffer_text(&row), weight, out);
    }
    buffer_free(&row);
    free(order.items);
    free(path.items);
}

static void print_note(const struct profile *profile, FILE *out)
{
    struct buffer note = { 0 };
    note_write(&note, profile, profile->recording.default_metric);
    fprintf(out, "# %s\n", buffer_text(&note));
    buffer_free(&note);
}

static bool check_weights(const struct metric *metric, struct error *err)
{
    bool has_weight = false;
    for (size_t i = 0; i < metric->samples.count; i++) {
        if (metric->samples.items[i] < 0)
            return fail(err, 0,
                        "cannot be written as collapsed stacks, which have no negative weights; "
                        "write pprof (.pb.gz)");
        has_weight |= written_amount(metric, metric->samples.items[i]) > 0;
    }
    return has_weight || fail(err, 0, "would have no rows: %.80s is 0 throughout", metric->name);
}

bool write_collapsed(const struct profile *profile, FILE *out, struct error *err)
{
    const struct metric *metric = default_metric(profile);
    if (!require_stacks(profile, "collapsed stacks", err) || !check_weights(metric, err))
        return false;
    bool is_plain = is_plain_recording(profile);
    struct profile *spelt = spell_profile(profile, &is_plain, err);
    if (!spelt)
        return false;
    if (!is_plain || !spelling_is_plain(spelt))
        print_note(profile, out);
    print_rows(spelt, metric, out);
    print_row("", written_amount(metric, unplaced_cost(profile, metric)), out);
    profile_free(spelt);
    return true;
}
