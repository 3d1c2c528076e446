/* Turns the text of a collapsed stack into the profile's threads, frames and stacks. */
#ifndef HOTLINE_READERS_COLLAPSED_STACKS_H
#define HOTLINE_READERS_COLLAPSED_STACKS_H

#include "base/buffer.h"
#include "model/builder.h"
#include "readers/collapsed/spellings.h"

/* Zeroed but for `out`, it is ready. */
struct stack_parser {
    struct builder *out;
    bool is_escaped;        /* the file is one of ours */
    enum recorder recorder; /* going by the spelling so far */
    struct spellings spellings;
    spelling_list pieces; /* of the row at hand */
    struct buffer key, name, place;
};

/* False for a stack past the limit of depth. */
bool parse_stack(struct stack_parser *parser, struct span text, struct sample *sample);
bool has_seen_frame(const struct stack_parser *parser, struct span text);
void stack_parser_free(struct stack_parser *parser);

#endif
