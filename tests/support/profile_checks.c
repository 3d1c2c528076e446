#include "support/profile_checks.h"

#include <stdlib.h>

#include "base/buffer.h"

static char *with_double_quotes(const char *text)
{
    char *json = xstrdup(text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return json;
}

struct profile *load_json(const char *text)
{
    char *json = with_double_quotes(text);
    struct profile *profile = load_text(json);
    free(json);
    return profile;
}

void assert_json_refused(const char *text, const char *cause)
{
    char *json = with_double_quotes(text);
    assert_refused(span_of(json), cause);
    free(json);
}

static const struct metric *metric_of(const struct profile *profile, enum role role)
{
    metric_id metric = profile_metric_with_role(profile, role);
    if (metric == NO_ID)
        fail_test("%s was not measured", roles[role].name);
    return &profile->metrics.items[metric];
}

static void spell_stack(const struct profile *profile, stack_id id, struct buffer *out)
{
    if (id == NO_ID)
        return;
    struct stack stack = profile->stacks.items[id];
    struct place place = place_of_frame(profile, stack.frame);
    spell_stack(profile, stack.parent, out);
    buffer_printf(out, "%s%s", out->length ? ";" : "",
                  profile_function_name(profile, place.function));
    if (profile->frames.items[stack.frame].line != NO_ID)
        buffer_printf(out, ":%u", place.line);
}

double stack_amount(const struct profile *profile, enum role role, const char *path)
{
    double sum = 0;
    for (uint32_t i = 0; i < profile->samples.count; i++) {
        struct buffer spelt = { 0 };
        spell_stack(profile, profile->samples.items[i].stack, &spelt);
        if (span_is(buffer_span(&spelt), path))
            sum += figure_at(&metric_of(profile, role)->samples, i, 0);
        buffer_free(&spelt);
    }
    return sum;
}

double sample_total(const struct profile *profile, enum role role)
{
    double sum = 0;
    for (uint32_t i = 0; i < profile->samples.count; i++)
        sum += figure_at(&metric_of(profile, role)->samples, i, 0);
    return sum;
}

double frame_amount(const struct profile *profile, enum role role, const char *name, uint32_t line)
{
    double sum = 0;
    for (frame_id id = 0; id < profile->frames.count; id++) {
        struct frame frame = profile->frames.items[id];
        uint32_t number = frame.line == NO_ID ? 0 : profile->lines.items[frame.line].number;
        if (number == line && strcmp(profile_function_name(profile, frame.function), name) == 0)
            sum += figure_at(&metric_of(profile, role)->frames, id, 0);
    }
    return sum;
}

const struct function *function_record(const struct profile *profile, const char *name)
{
    return &profile->functions.items[function_named(profile, name)];
}
