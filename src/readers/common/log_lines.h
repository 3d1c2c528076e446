/* Finding a printed report among other output. */
#ifndef HOTLINE_READERS_COMMON_LOG_LINES_H
#define HOTLINE_READERS_COMMON_LOG_LINES_H

#include "input/input.h"

/* Takes everything off `rest` up to the end of the next line that holds the mark. It is far
 * quicker than looking at each line. */
bool next_line_with(struct span *rest, const char *mark, struct span *line);

/* input_next_line, which also says whether the input stopped inside the line. */
bool next_log_line(struct input *in, struct span *line, bool *lacks_end);

/* The text that follows the mark, trimmed. */
bool text_after(struct span line, const char *mark, struct span *text);

/* The number that follows the mark. */
bool number_after(struct span line, const char *mark, double *number);

#endif
