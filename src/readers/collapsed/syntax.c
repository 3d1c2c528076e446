#include "readers/collapsed/syntax.h"

#include "readers/common/code_kind.h"

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static bool parse_full_weight(struct span text, struct row *row)
{
    struct span time, idle;
    if (!span_split(text, ',', &time, &text) || !span_split(text, ',', &idle, &text) ||
        !(span_is(idle, "0") || span_is(idle, "1")))
        return false;
    row->state = span_is(idle, "1") ? STATE_OFF_CPU : STATE_RUNNING;
    return span_to_double(time, &row->weight) && span_to_double(text, &row->memory);
}

bool parse_row(struct span line, struct row *row)
{
    while (line.length && is_blank(line.start[line.length - 1]))
        line.length--;
    size_t start = line.length;
    while (start && !is_blank(line.start[start - 1]))
        start--;
    if (start == 0)
        return false;
    struct span stack = span_head(line, start - 1), weight = span_from(line, start);
    *row = (struct row){ .stack = span_trim(stack) };
    /* perf's script cuts a C++ name at its first '(', which can leave ", " at the end. */
    if (span_ends_with(stack, ", "))
        row->stack.length++;
    return span_to_double(weight, &row->weight) || parse_full_weight(weight, row);
}

/* Takes a decimal or hexadecimal number. */
static struct span take_id(struct span *text)
{
    size_t length = 0;
    if (text->length && text->start[0] >= '0' && text->start[0] <= '9')
        while (length < text->length && text->start[length] &&
               strchr("0123456789abcdefABCDEFx", text->start[length]))
            length++;
    struct span id = span_head(*text, length);
    *text = span_from(*text, length);
    return id;
}

static bool take_frame_end(struct span *text)
{
    return text->length == 0 || span_take_prefix(text, ";");
}

/* process 12:"COMMAND" */
static bool take_py_spy_process(struct span *stack, struct row_owner *owner)
{
    struct span rest = *stack, id;
    if (!span_take_prefix(&rest, "process ") || !(id = take_id(&rest)).length ||
        !span_take_prefix(&rest, ":\""))
        return false;
    size_t end = span_find(rest, "\";");
    /* A quoted part of the command can end like that too, but no frame starts with a blank. */
    while (end != NOT_FOUND && span_starts_with(span_from(rest, end + 2), " ")) {
        size_t next = span_find(span_from(rest, end + 2), "\";");
        end = next == NOT_FOUND ? NOT_FOUND : end + 2 + next;
    }
    if (end == NOT_FOUND && !span_ends_with(rest, "\""))
        return false;
    end = end == NOT_FOUND ? rest.length - 1 : end;
    owner->process_id = id;
    owner->command = span_head(rest, end);
    *stack = span_from(rest, end + 2);
    return true;
}

/* Every frame of py-spy's ends in a bracket, so pieces before the first one belong to the name. */
static size_t thread_name_length(struct span rest)
{
    bool has_frames = span_ends_with(rest, ")");
    struct span all = rest, piece;
    span_next_field(&rest, ';', &piece);
    size_t length = all.length ? piece.length : 0;
    while (span_next_field(&rest, ';', &piece) &&
           (span_starts_with(piece, " ") || (has_frames && !span_ends_with(piece, ")"))))
        length += 1 + piece.length;
    return length;
}

/* thread (34), or thread (34): NAME */
static bool take_py_spy_thread(struct span *stack, struct row_owner *owner, bool guess_name)
{
    struct span rest = *stack, id;
    if (!span_take_prefix(&rest, "thread (") || !(id = take_id(&rest)).length ||
        !span_take_prefix(&rest, ")"))
        return false;
    if (span_take_prefix(&rest, ":")) {
        span_take_prefix(&rest, " ");
        owner->thread_name =
            span_head(rest, guess_name ? thread_name_length(rest) : span_find_byte(rest, ';'));
        rest = span_from(rest, owner->thread_name.length);
    }
    if (!take_frame_end(&rest))
        return false;
    owner->thread_id = id;
    *stack = rest;
    return true;
}

/* tid:34 */
static bool take_sampling_thread(struct span *stack, struct row_owner *owner)
{
    struct span rest = *stack, id;
    if (!span_take_prefix(&rest, "tid:") || !(id = take_id(&rest)).length || !take_frame_end(&rest))
        return false;
    owner->thread_id = id;
    *stack = rest;
    return true;
}

/* P12;T0:34, where older versions leave out the interpreter's number */
static bool take_austin_thread(struct span *stack, struct row_owner *owner)
{
    struct span rest = *stack, process, thread;
    if (!span_take_prefix(&rest, "P") || !(process = take_id(&rest)).length ||
        !span_take_prefix(&rest, ";T") || !(thread = take_id(&rest)).length)
        return false;
    if (span_take_prefix(&rest, ":"))
        thread = take_id(&rest);
    if (!take_frame_end(&rest))
        return false;
    owner->process_id = process;
    owner->thread_id = thread;
    *stack = rest;
    return true;
}

struct row_owner take_owner(struct span *stack, bool names_may_hold_semicolons)
{
    struct row_owner owner = { 0 };
    while (take_py_spy_process(stack, &owner))
        owner.recorder = RECORDER_PY_SPY;
    if (take_py_spy_thread(stack, &owner, names_may_hold_semicolons))
        owner.recorder = RECORDER_PY_SPY;
    else if (take_sampling_thread(stack, &owner))
        owner.recorder = RECORDER_SAMPLING;
    else if (take_austin_thread(stack, &owner))
        owner.recorder = RECORDER_AUSTIN;
    return owner;
}

size_t bracketed_frame_length(struct span stack)
{
    size_t depth = 0;
    for (size_t at = 0; at < stack.length; at++) {
        char byte = stack.start[at];
        if (byte == ';' && depth == 0)
            return at;
        if (byte == '[')
            depth++;
        else if (byte == ']' && depth)
            depth--;
    }
    return depth ? NOT_FOUND : stack.length;
}

/* Takes ":12" off the end. Python writes -1 for a line that it does not know. */
static bool take_line(struct span *text, uint32_t *line)
{
    struct span before, digits;
    if (!span_split_last(*text, ':', &before, &digits) ||
        !(span_to_u32(digits, line) || span_is(digits, "-1")))
        return false;
    *text = before;
    return true;
}

/* Of the '(' that matches the last ')'; where brackets do not balance, of the first after a blank.
 */
static size_t opening_bracket(struct span text)
{
    size_t depth = 0;
    for (size_t at = text.length; at-- > 0;) {
        if (text.start[at] == ')')
            depth++;
        else if (text.start[at] == '(' && --depth == 0)
            return at;
    }
    size_t blank = span_find(text, " (");
    return blank == NOT_FOUND ? 0 : blank + 1;
}

/* name (file:12), name (file), or our own name ([module]) */
static bool parse_bracketed_place(struct span text, struct frame_text *frame)
{
    size_t open = span_ends_with(text, ")") ? opening_bracket(text) : 0;
    if (open < 2 || text.start[open - 1] != ' ')
        return false;
    frame->name = span_head(text, open - 1);
    struct span place = span_from(span_head(text, text.length - 1), open + 1);
    if (span_starts_with(place, "[") && span_take_suffix(&place, "]")) {
        frame->module = span_from(place, 1);
        return true;
    }
    take_line(&place, &frame->line);
    frame->file = place;
    return true;
}

/* file:name:12 */
static bool parse_colon_place(struct span text, struct frame_text *frame)
{
    struct frame_text found = { 0 };
    if (!take_line(&text, &found.line) || !span_split_last(text, ':', &found.file, &found.name) ||
        found.name.length == 0 || found.file.length == 0 || span_ends_with(found.file, ":"))
        return false;
    *frame = found;
    return true;
}

struct frame_text parse_frame(struct span text)
{
    struct frame_text frame = { 0 };
    if (split_trampoline(text, &frame.name, &frame.file)) {
        frame.recorder = RECORDER_PERF;
        return frame;
    }
    frame = (struct frame_text){ 0 };
    if (parse_bracketed_place(text, &frame)) {
        frame.recorder = RECORDER_PY_SPY;
    } else if (parse_colon_place(text, &frame)) {
        frame.recorder = RECORDER_SAMPLING;
    } else {
        frame.name = text;
        if (span_is(text, "[unknown]") || span_ends_with(text, "_[k]") || is_kernel_entry(text) ||
            (span_starts_with(text, "[") && span_contains(text, ".so")))
            frame.recorder = RECORDER_PERF;
    }
    return frame;
}

bool reads_as_prose(struct span stack)
{
    struct span root = span_head(stack, span_find_byte(stack, ';'));
    if (root.length < stack.length && !span_starts_with(span_from(stack, root.length), "; "))
        return false;
    return (span_find_byte(root, ' ') != NOT_FOUND || span_ends_with(root, ":")) &&
           take_owner(&stack, true).recorder == RECORDER_UNKNOWN &&
           guess_function_kind(root, SPAN(""), false) == FUNCTION_NATIVE &&
           parse_frame(root).recorder == RECORDER_UNKNOWN;
}

bool is_sentence(struct span text)
{
    size_t words = 0;
    for (struct span rest = text, word; span_next_word(&rest, &word);)
        words++;
    return span_ends_with(text, ":") || span_contains(text, ": ") ||
           (words > 2 && span_find_byte(text, '(') == NOT_FOUND && !span_contains(text, "::"));
}

bool is_comment(struct span line)
{
    return span_starts_with(span_trim(line), "#");
}
