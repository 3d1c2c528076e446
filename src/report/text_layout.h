/* Which columns of a text table fit the page, and how wide each is. */
#ifndef HOTLINE_REPORT_TEXT_LAYOUT_H
#define HOTLINE_REPORT_TEXT_LAYOUT_H

#include "report/grid.h"
#include "report/page.h"

enum { FIELD_GAP = 2 };

struct field {
    const struct column *column;
    enum value_kind kind;
    bool aligns_right;
    int width;
    int needed_width; /* to be worth reading; text may be cut down to this */
};

typedef ARRAY(struct field) field_list;

/* Free the items. */
field_list lay_out(const struct page *page, const struct listing *listing);

/* Whether a text has nothing after it in its row, and so may take the rest of the line. */
bool runs_on(const struct listing *listing, const field_list *fields, size_t index, uint32_t row);

/* A cell as the page would print it, uncut. The caller frees it. */
char *shown_text(const struct page *page, const struct listing *listing,
                 const struct column *column, uint32_t row);

#endif
