/* Markdown in which text from a profile cannot become markup, a link or a mention. */
#ifndef HOTLINE_REPORT_MARKDOWN_H
#define HOTLINE_REPORT_MARKDOWN_H

#include <stdio.h>

#include "tables/listing.h"

/* Prose, within a line or a cell. */
void markdown_text(FILE *out, const char *text);
void markdown_cell_text(FILE *out, const char *text);

/* A name, a path or source as a code span, outside a table. */
void markdown_code(FILE *out, const char *text);

/* A blank line, then the heading on a line of its own. */
void markdown_heading(FILE *out, int level, const char *title);

/* A blank line, then the rows, the footer and the table's note. Prints nothing for a listing
 * without rows. */
void markdown_table(FILE *out, const struct listing *listing);

#endif
