#include "writers/spelling.h"

#include "readers/collapsed/syntax.h"
#include "readers/common/note.h"
#include "writers/samples.h"

/* What to escape in a frame, from nothing to everything that has a meaning. */
static const char *const escape_steps[] = { NULL, ";", ";[]", ";[]():# " };

static void add_text(struct buffer *out, struct span text, const char *reserved)
{
    if (reserved)
        add_escaped(out, text, reserved);
    else
        buffer_add(out, text);
}

static void add_frame(struct buffer *out, const struct frame_text *frame, const char *reserved)
{
    add_text(out, frame->name, reserved);
    if (frame->file.length) {
        buffer_add_text(out, " (");
        add_text(out, frame->file, reserved);
        if (frame->line)
            buffer_printf(out, ":%u", frame->line);
        buffer_add_text(out, ")");
    } else if (frame->module.length) {
        buffer_add_text(out, " ([");
        add_text(out, frame->module, reserved);
        buffer_add_text(out, "])");
    }
}

static bool unescapes_to(struct span spelling, struct span wanted)
{
    if (span_find_byte(spelling, '%') == NOT_FOUND)
        return span_equal(spelling, wanted);
    struct buffer room = { 0 };
    bool same = span_equal(unescape(spelling, &room), wanted);
    buffer_free(&room);
    return same;
}

static bool fits_in_a_row(struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)text.start[i] < ' ')
            return false;
    return span_trim(text).length == text.length;
}

static bool reads_back(struct span spelling, const struct frame_text *wanted)
{
    struct frame_text got = parse_frame(spelling);
    struct span rest = spelling;
    return fits_in_a_row(spelling) && !span_starts_with(spelling, "#") &&
           bracketed_frame_length(spelling) == spelling.length &&
           take_owner(&rest, false).recorder == RECORDER_UNKNOWN &&
           unescapes_to(got.name, wanted->name) && unescapes_to(got.file, wanted->file) &&
           unescapes_to(got.module, wanted->module) && got.line == wanted->line;
}

bool spell_frame(struct buffer *out, const struct profile *profile, frame_id frame)
{
    struct function function = function_or_unknown(profile, profile->frames.items[frame].function);
    struct place line = place_of_line(profile, profile->frames.items[frame].line);
    struct frame_text wanted = {
        .name = span_of(*function.name ? function.name : "(anonymous)"),
        .file = span_of(profile_path(profile, function.file)),
        .module = span_of(function.file == NO_ID ? function.module : NULL),
        /* A line of another file would make it another function. */
        .line = line.file == function.file ? line.line : 0,
    };
    size_t start = out->length, step = 0;
    for (; step < COUNT(escape_steps); step++) {
        buffer_truncate(out, start);
        add_frame(out, &wanted, escape_steps[step]);
        if (reads_back(span_from(buffer_span(out), start), &wanted))
            break;
    }
    return step == 0;
}

static bool add_free_text(struct buffer *out, struct span text, const char *ending)
{
    bool is_plain = fits_in_a_row(text) && !span_contains(text, ending) && unescapes_to(text, text);
    add_text(out, text, is_plain ? NULL : span_trim(text).length == text.length ? ";" : "; ");
    return is_plain;
}

/* The reader joins the id and the command with a blank, and takes 0 for no id. */
static bool spell_process(struct buffer *out, struct span process)
{
    struct span id = process, command = SPAN("");
    uint32_t number;
    span_split(process, ' ', &id, &command);
    if (!span_to_u32(id, &number) || id.start[0] == '0') {
        number = 0;
        command = process;
    }
    buffer_printf(out, "process %u:\"", number);
    bool is_plain = add_free_text(out, command, "\";");
    buffer_add_text(out, "\";");
    return is_plain;
}

bool spell_thread(struct buffer *out, const struct thread *thread, size_t number)
{
    bool is_plain = !thread->process || spell_process(out, span_of(thread->process));
    buffer_printf(out, "thread (%zu): ", number);
    return add_free_text(out, span_of(thread->name), ";") && is_plain;
}
