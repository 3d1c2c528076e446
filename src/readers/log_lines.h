/* Finding a printed report among other output. */
#ifndef HOTLINE_READERS_LOG_LINES_H
#define HOTLINE_READERS_LOG_LINES_H

#include "base/span.h"

/* Takes everything off `rest` up to the end of the next line that holds the mark. It is far
 * quicker than looking at each line. */
bool next_line_with(struct span *rest, const char *mark, struct span *line);

/* The text that follows the mark, trimmed. */
bool text_after(struct span line, const char *mark, struct span *text);

/* The number that follows the mark. */
bool number_after(struct span line, const char *mark, double *number);

#endif
