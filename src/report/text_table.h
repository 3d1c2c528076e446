/* Any table as aligned text, fitted to the page. */
#ifndef HOTLINE_REPORT_TEXT_TABLE_H
#define HOTLINE_REPORT_TEXT_TABLE_H

#include "report/page.h"
#include "tables/listing.h"

/* A heading (`title`, or the table's own for NULL), the rows, the footer and the table's note.
 * Prints nothing for a listing without rows. */
void print_text_table(const struct page *page, const char *title, const struct listing *listing);

#endif
