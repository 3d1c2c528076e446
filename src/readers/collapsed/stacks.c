#include "readers/collapsed/stacks.h"

#include <stdlib.h>

#include "readers/collapsed/syntax.h"
#include "readers/common/code_kind.h"
#include "readers/common/note.h"

static struct span plain(const struct stack_parser *parser, struct span text, struct buffer *room)
{
    return parser->is_escaped ? unescape(text, room) : text;
}

static void add_labelled(struct buffer *out, const char *label, struct span text)
{
    if (text.length == 0)
        return;
    buffer_add_text(out, out->length ? " " : "");
    buffer_add_text(out, label);
    buffer_add(out, text);
}

static thread_id intern_thread(struct stack_parser *parser, struct row_owner owner)
{
    if (owner.recorder == RECORDER_UNKNOWN)
        return NO_ID;
    parser->recorder = owner.recorder;
    buffer_truncate(&parser->key, 0);
    /* Austin's thread ids are the system's; py-spy's can be addresses, which forks share. */
    if (owner.recorder == RECORDER_PY_SPY)
        add_labelled(&parser->key, "process ", owner.process_id);
    add_labelled(&parser->key, "thread ", owner.thread_id);

    buffer_truncate(&parser->place, 0);
    if (!span_is(owner.process_id, "0"))
        add_labelled(&parser->place, "", owner.process_id);
    add_labelled(&parser->place, "", plain(parser, owner.command, &parser->name));
    return builder_thread(parser->out, buffer_span(&parser->key),
                          plain(parser, owner.thread_name, &parser->name),
                          buffer_span(&parser->place));
}

static bool is_in_kernel(const struct profile *profile, stack_id stack)
{
    return stack != NO_ID &&
           profile->functions.items[stack_function(profile, stack)].kind == FUNCTION_KERNEL;
}

static enum function_kind kind_of(const struct stack_parser *parser, const struct frame_text *frame,
                                  stack_id caller)
{
    if (frame->recorder == RECORDER_PERF && frame->file.length)
        return FUNCTION_PYTHON;
    if (frame->module.length)
        return is_kernel_module(frame->module) ? FUNCTION_KERNEL : FUNCTION_NATIVE;
    if (frame->file.length == 0 && !span_is(frame->name, "[unknown]") &&
        is_in_kernel(builder_profile(parser->out), caller))
        return FUNCTION_KERNEL;
    bool has_line = frame->line > 0 || frame->recorder == RECORDER_SAMPLING; /* if only a -1 */
    enum function_kind kind = guess_function_kind(frame->name, frame->file, has_line);
    bool is_known_not_python = parser->is_escaped && !builder_recording(parser->out)->is_python;
    return kind == FUNCTION_PYTHON && is_known_not_python ? FUNCTION_OTHER : kind;
}

static frame_id add_frame(struct stack_parser *parser, struct span text, stack_id caller)
{
    struct frame_text frame = parse_frame(text);
    frame.name = plain(parser, frame.name, &parser->name);
    frame.file = plain(parser, frame.file, &parser->place);
    frame.module = plain(parser, frame.module, &parser->key);
    struct function_key key = {
        .name = frame.name,
        .module = frame.module,
        .file = builder_file(parser->out, frame.file),
        .kind = kind_of(parser, &frame, caller),
    };
    if (parser->recorder == RECORDER_UNKNOWN &&
        (frame.recorder == RECORDER_PERF || key.kind == FUNCTION_PYTHON))
        parser->recorder = frame.recorder;
    return builder_frame(parser->out, builder_function(parser->out, key), frame.line);
}

/* A spelling that is new may go on past a ';' in square brackets. `rest` starts with it. */
static frame_id learn_frame(struct stack_parser *parser, struct spelling *spelling,
                            struct span rest, stack_id caller, bool *brackets_close)
{
    frame_id frame = NO_ID;
    if (*brackets_close && span_find_byte(spelling->text, '[') != NOT_FOUND) {
        size_t length = bracketed_frame_length(rest);
        *brackets_close = length != NOT_FOUND;
        if (*brackets_close)
            *spelling = spelling_of(span_head(rest, length));
        frame = spellings_find(&parser->spellings, *spelling);
    }
    if (frame == NO_ID) {
        frame = add_frame(parser, spelling->text, caller);
        spellings_add(&parser->spellings, *spelling, frame);
    }
    return frame;
}

bool parse_stack(struct stack_parser *parser, struct span text, struct sample *sample)
{
    sample->thread = intern_thread(parser, take_owner(&text, !parser->is_escaped));
    sample->stack = NO_ID;
    if (!spellings_split(&parser->spellings, text, STACK_DEPTH_LIMIT, &parser->pieces))
        return false;
    bool brackets_close = true;
    size_t taken = 0;
    for (size_t i = 0; i < parser->pieces.count; i++) {
        struct spelling piece = parser->pieces.items[i];
        size_t offset = (size_t)(piece.text.start - text.start);
        if (offset < taken || piece.text.length == 0)
            continue;
        frame_id frame = spellings_find(&parser->spellings, piece);
        if (frame == NO_ID)
            frame = learn_frame(parser, &piece, span_from(text, offset), sample->stack,
                                &brackets_close);
        taken = offset + piece.text.length;
        sample->stack = builder_stack(parser->out, sample->stack, frame);
    }
    return true;
}

bool has_seen_frame(const struct stack_parser *parser, struct span text)
{
    return spellings_find(&parser->spellings, spelling_of(text)) != NO_ID;
}

void stack_parser_free(struct stack_parser *parser)
{
    spellings_free(&parser->spellings);
    free(parser->pieces.items);
    buffer_free(&parser->key);
    buffer_free(&parser->name);
    buffer_free(&parser->place);
}
