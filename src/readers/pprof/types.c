#include "readers/pprof/types.h"

#include "readers/common/note.h"
#include "readers/pprof/wire.h"

static const struct known_unit {
    const char *name;
    enum unit unit;
    double divisor;
} known_units[] = {
    { "nanoseconds", UNIT_SECONDS, 1e9 },
    { "ns", UNIT_SECONDS, 1e9 },
    { "microseconds", UNIT_SECONDS, 1e6 },
    { "us", UNIT_SECONDS, 1e6 },
    { "milliseconds", UNIT_SECONDS, 1e3 },
    { "ms", UNIT_SECONDS, 1e3 },
    { "seconds", UNIT_SECONDS, 1 },
    { "s", UNIT_SECONDS, 1 },
    { "bytes", UNIT_BYTES, 1 },
    { "kilobytes", UNIT_BYTES, 1.0 / 1024 },
    { "megabytes", UNIT_BYTES, 1 / MEGABYTE },
    { "samples", UNIT_SAMPLES, 1 },
};

static const struct known_type {
    const char *name;
    enum role role;
    enum waits waits;
} known_types[] = {
    { "cpu", ROLE_TIME, WAITS_LEFT_OUT },
    { "cpu-time", ROLE_TIME, WAITS_LEFT_OUT },
    { "wall", ROLE_TIME, WAITS_INCLUDED },
    { "wall-time", ROLE_TIME, WAITS_INCLUDED },
    { "time", ROLE_TIME },
    { "alloc_space", ROLE_ALLOCATED },
    { "alloc-space", ROLE_ALLOCATED },
    { "inuse_space", ROLE_LIVE_MEMORY },
    { "heap-space", ROLE_LIVE_MEMORY },
    { "alloc_objects", ROLE_ALLOCATIONS },
};

struct value_type {
    struct span name;
    struct known_unit unit;
    struct known_type meaning;
};

static struct value_type parse_value_type(struct pprof_document *document, struct span message)
{
    struct value_type type = {
        .name = pprof_string(document, varint_field(message, VALUE_TYPE_NAME)),
        .unit = { .unit = UNIT_COUNT, .divisor = 1 },
        .meaning.role = ROLE_OTHER,
    };
    struct span unit = pprof_string(document, varint_field(message, VALUE_TYPE_UNIT));
    for (size_t i = 0; i < COUNT(known_units); i++)
        if (span_is_ignoring_case(unit, known_units[i].name))
            type.unit = known_units[i];
    for (size_t i = 0; i < COUNT(known_types); i++)
        if (span_is_ignoring_case(type.name, known_types[i].name))
            type.meaning = known_types[i];
    return type;
}

static bool has_time_type(struct pprof_document *document)
{
    for (size_t i = 0; i < document->sample_types.count; i++)
        if (parse_value_type(document, document->sample_types.items[i]).meaning.role == ROLE_TIME)
            return true;
    return false;
}

static bool find_note(struct pprof_document *document, struct span metric, struct note *note)
{
    struct buffer name = { 0 };
    bool found = false;
    for (size_t i = 0; !found && i < document->comments.count; i++) {
        struct span indices = document->comments.items[i];
        for (uint64_t index; !found && take_varint(&indices, &index);)
            found = note_read(pprof_string(document, index), note) &&
                    span_equal(unescape(note->metric, &name), metric);
    }
    buffer_free(&name);
    return found;
}

static double sample_weight(struct pprof_document *document, const struct value_type *type)
{
    if (span_is(type->name, "samples") || type->unit.unit == UNIT_SAMPLES)
        return 1;
    struct value_type period = parse_value_type(document, document->period_type);
    bool applies = period.unit.unit == type->unit.unit &&
                   (type->unit.unit != UNIT_COUNT || span_equal(period.name, type->name));
    int64_t amount = (int64_t)document->numbers[PROFILE_PERIOD];
    return applies && amount > 0 ? (double)amount / period.unit.divisor : 0;
}

/* Types that share a name are told apart by their position. */
static void add_metric(struct builder *out, struct span name, enum unit unit, enum role role)
{
    size_t position = builder_profile(out)->metrics.count;
    struct buffer unique = { 0 };
    buffer_add(&unique, name.length ? name : SPAN("value"));
    while (profile_metric_named(builder_profile(out), buffer_text(&unique)) != NO_ID) {
        buffer_truncate(&unique, strlen(buffer_text(&unique)));
        buffer_printf(&unique, "-%zu", position + 1);
    }
    builder_named_metric(out, buffer_span(&unique), unit, role);
    buffer_free(&unique);
}

static void read_type(struct pprof_document *document, struct builder *out,
                      struct pprof_types *types)
{
    metric_id metric = (metric_id)types->count++;
    struct value_type type = parse_value_type(document, document->sample_types.items[metric]);
    types->divisors[metric] = type.unit.divisor;
    if (span_is(type.name, "samples") && !has_time_type(document))
        type.meaning.role = ROLE_TIME;
    struct note note;
    if (find_note(document, type.name, &note)) {
        types->is_ours = true;
        note_apply(&note, builder_recording(out));
        add_metric(out, type.name, note.unit, note.role);
        builder_set_sample_weight(out, metric, note.sample_weight);
    } else {
        add_metric(out, type.name, type.unit.unit, type.meaning.role);
        builder_set_sample_weight(out, metric, sample_weight(document, &type));
    }
}

void read_pprof_types(struct pprof_document *document, struct builder *out,
                      struct pprof_types *types)
{
    *types = (struct pprof_types){ 0 };
    if (document->sample_types.count > METRIC_LIMIT) {
        pprof_fail(document, "has more than the limit of %d metrics", METRIC_LIMIT);
        return;
    }
    while (types->count < document->sample_types.count)
        read_type(document, out, types);

    struct recording *recording = builder_recording(out);
    const char *wanted =
        builder_string(out, pprof_string(document, document->numbers[PROFILE_DEFAULT_TYPE]));
    metric_id named = profile_metric_named(builder_profile(out), wanted);
    recording->default_metric = named == NO_ID ? (metric_id)types->count - 1 : named;
    struct span default_type = document->sample_types.items[recording->default_metric];
    if (!types->is_ours)
        recording->waits = parse_value_type(document, default_type).meaning.waits;
    int64_t duration = (int64_t)document->numbers[PROFILE_DURATION];
    if (duration > 0)
        recording->elapsed = (double)duration / NANOSECONDS_PER_SECOND;
}
