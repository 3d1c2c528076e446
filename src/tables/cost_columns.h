/* What the Functions, Lines and Files tables have in common. */
#ifndef HOTLINE_TABLES_COST_COLUMNS_H
#define HOTLINE_TABLES_COST_COLUMNS_H

#include "analysis/analysis.h"
#include "tables/table.h"

/* The argument of these tables and of their shared columns: what a row is, and which role a
 * column shows. */
enum grain { BY_FUNCTION, BY_LINE, BY_FILE };
#define GRAIN_AND_ROLE(grain, role) ((role) << 2 | (grain))

size_t cost_row_limit(struct cell cell);
bool has_cost(struct cell cell);
double total_cost(struct cell cell);
char *explain_bucket(struct cell cell);
char *note_unplaced_cost(struct cell cell);

struct value self_of(struct cell cell);
struct value share_of(struct cell cell);
struct value share_bar_of(struct cell cell);
struct value total_of(struct cell cell);
struct value bucket_of(struct cell cell);
struct value severity_value_of(struct cell cell);
struct value role_figure_of(struct cell cell);
struct value role_time_percent_of(struct cell cell);

const char *metric_title(struct cell cell);
const char *role_title(struct cell cell);
bool has_totals(struct cell cell);
bool has_buckets(struct cell cell);
bool has_severity(struct cell cell);
bool has_role(struct cell cell);
bool is_chosen_role(struct cell cell);

/* clang-format off */
#define LEADING_COLUMNS(grain) \
    { "self", "Self", "The row's own cost in the chosen metric", self_of, grain, \
      .title_for = metric_title }, \
    { "share", "%", "That cost as a share of the whole run", share_of, grain, .drop_order = 1 }, \
    { "bar", "", NULL, share_bar_of, grain, FOR_PEOPLE, .drop_order = 8 }, \
    { "total", "Total", "Cost including what it calls", total_of, grain, \
      .is_available = has_totals, .drop_order = 3 }

#define ROLE_COLUMN(key, help, grain, role, audience, order) \
    { key, NULL, help, role_figure_of, GRAIN_AND_ROLE(grain, role), audience, has_role, \
      role_title, order, .is_redundant = is_chosen_role }

#define TIME_PERCENT_COLUMN(key, grain, role) \
    { key, NULL, NULL, role_time_percent_of, GRAIN_AND_ROLE(grain, role), FOR_PROGRAMS, has_role }

#define VERDICT_COLUMNS(grain) \
    { "severity", "Sev", "How serious the cost is", severity_value_of, grain, \
      .is_available = has_severity, .drop_order = 4 }, \
    { "category", "Bucket", "Where most of the row's cost falls", bucket_of, grain, \
      .is_available = has_buckets, .drop_order = 2 }
/* clang-format on */

#endif
