/* Fits a listing's columns into a width, dropping and narrowing them by need. */
#ifndef HOTLINE_UI_WIDGETS_COLUMNS_H
#define HOTLINE_UI_WIDGETS_COLUMNS_H

#include "tables/listing.h"
#include "ui/widgets/cell.h"
#include "ui/widgets/cursor.h"

struct placed_column {
    const struct column *column;
    struct cell_size size;
    enum value_kind kind; /* of its values */
    int x, width;
};

typedef ARRAY(struct placed_column) column_plan;

/* Measures the rows around the cursor. `sorted` is never dropped. Free the items. */
column_plan plan_columns(const struct listing *listing, const struct column *sorted,
                         const struct cursor *cursor, int width);

bool shows_whole_path(const struct column *column);
bool aligns_right(const struct placed_column *placed);

#endif
