#include "readers/common/note.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

static const char *const recorder_names[] = {
    [RECORDER_UNKNOWN] = "unknown",
    [RECORDER_CPROFILE] = "cprofile",
    [RECORDER_PROFILE] = "profile",
    [RECORDER_YAPPI] = "yappi",
    [RECORDER_PYINSTRUMENT] = "pyinstrument",
    [RECORDER_SAMPLING] = "sampling",
    [RECORDER_PY_SPY] = "py-spy",
    [RECORDER_AUSTIN] = "austin",
    [RECORDER_PERF] = "perf",
    [RECORDER_SCALENE] = "scalene",
    [RECORDER_LINE_PROFILER] = "line_profiler",
    [RECORDER_MEMRAY] = "memray",
    [RECORDER_PYTORCH] = "pytorch",
};

static const char *const waits_names[] = {
    [WAITS_UNKNOWN] = "unknown",
    [WAITS_INCLUDED] = "included",
    [WAITS_LEFT_OUT] = "left-out",
};

static const char *written_unit(enum unit unit)
{
    return unit == UNIT_SECONDS ? "nanoseconds" : unit_name(unit);
}

void note_write(struct buffer *out, const struct profile *profile, metric_id metric)
{
    const struct metric *noted = &profile->metrics.items[metric];
    const struct recording *recording = &profile->recording;
    buffer_add_text(out, "hotline: metric=");
    add_escaped(out, span_of(noted->name), " ");
    buffer_printf(out, " role=%s unit=%s sample=%.12g recorder=%s waits=%s python=%s",
                  roles[noted->role].name, written_unit(noted->unit), noted->sample_weight,
                  recorder_names[recording->recorder], waits_names[recording->waits],
                  recording->is_python ? "yes" : "no");
    if (!isnan(recording->elapsed))
        buffer_printf(out, " elapsed=%.9f", recording->elapsed);
}

/* The first name stands for any that is not listed. */
static size_t index_of(struct span name, const char *const *names, size_t count)
{
    while (--count && !span_is(name, names[count]))
        continue;
    return count;
}

static enum role role_named(struct span name)
{
    enum role role = ROLE_TIME;
    while (role < ROLE_OTHER && !span_is(name, roles[role].name))
        role++;
    return role;
}

static enum unit unit_named(struct span name)
{
    for (enum unit unit = UNIT_SECONDS; unit <= UNIT_PERCENT; unit++)
        if (span_is(name, written_unit(unit)))
            return unit;
    return UNIT_COUNT;
}

static double amount_or(struct span text, double otherwise)
{
    double amount;
    return span_to_double(text, &amount) && amount >= 0 ? amount : otherwise;
}

static void read_setting(struct span key, struct span value, struct note *note)
{
    if (span_is(key, "metric"))
        note->metric = value;
    else if (span_is(key, "role"))
        note->role = role_named(value);
    else if (span_is(key, "unit"))
        note->unit = unit_named(value);
    else if (span_is(key, "sample"))
        note->sample_weight = amount_or(value, 0);
    else if (span_is(key, "recorder"))
        note->recorder = (enum recorder)index_of(value, recorder_names, COUNT(recorder_names));
    else if (span_is(key, "waits"))
        note->waits = (enum waits)index_of(value, waits_names, COUNT(waits_names));
    else if (span_is(key, "python"))
        note->is_python = span_is(value, "yes");
    else if (span_is(key, "elapsed"))
        note->elapsed = amount_or(value, NAN);
}

bool note_read(struct span comment, struct note *note)
{
    if (!span_starts_with(comment, "hotline: metric="))
        return false;
    *note = (struct note){ .unit = UNIT_SAMPLES, .elapsed = NAN };
    for (struct span word, key, value; span_next_word(&comment, &word);)
        if (span_split(word, '=', &key, &value))
            read_setting(key, value, note);
    return true;
}

void note_apply(const struct note *note, struct recording *recording)
{
    recording->recorder = note->recorder;
    recording->waits = note->waits;
    recording->is_python |= note->is_python;
    recording->elapsed = note->elapsed;
}

void add_escaped(struct buffer *out, struct span text, const char *reserved)
{
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.start[i];
        if (byte < ' ' || byte == '%' || strchr(reserved, byte))
            buffer_printf(out, "%%%02X", byte);
        else
            buffer_add_byte(out, (char)byte);
    }
}

struct span unescape(struct span text, struct buffer *room)
{
    buffer_truncate(room, 0);
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.start[i];
        if (byte == '%' && i + 2 < text.length && isxdigit((unsigned char)text.start[i + 1]) &&
            isxdigit((unsigned char)text.start[i + 2])) {
            char digits[] = { text.start[i + 1], text.start[i + 2], '\0' };
            byte = (char)strtol(digits, NULL, 16);
            i += 2;
        }
        buffer_add_byte(room, byte);
    }
    return buffer_span(room);
}
