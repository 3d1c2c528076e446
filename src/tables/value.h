/* What a cell of a table holds. Sorting, panes, text and JSON all work from this. */
#ifndef HOTLINE_TABLES_VALUE_H
#define HOTLINE_TABLES_VALUE_H

#include "analysis/bucket.h"
#include "base/amount.h"
#include "base/buffer.h"

enum value_kind {
    VALUE_ABSENT,  /* not measured */
    VALUE_AMOUNT,  /* `number`, in `unit` */
    VALUE_CHANGE,  /* the same, shown with its sign */
    VALUE_INTEGER, /* `number`, shown plainly: a line number */
    VALUE_TEXT,
    VALUE_PLACE,  /* `text` is a path, and `number` a line or 0 */
    VALUE_BUCKET, /* `bucket` */
    VALUE_GRADE,  /* `text`, which sorts by `number`: a severity */
    VALUE_BAR,    /* `number` is a fraction, from -1 to 1 for a change */
    VALUE_CHART,  /* `levels`: a small histogram or sparkline */
};

/* What a value means, for whoever can colour it. */
enum tone { TONE_PLAIN, TONE_QUIET, TONE_MEDIUM, TONE_HIGH, TONE_BETTER, TONE_WORSE };

enum { CHART_COLUMNS = 12, CHART_LEVELS = 8 };

struct value {
    enum value_kind kind;
    enum tone tone;
    enum unit unit;
    enum bucket bucket; /* also colours a bar; NO_BUCKET for none */
    double number;
    const char *text;              /* as the profile has it, so not yet safe to show */
    uint8_t levels[CHART_COLUMNS]; /* 0 to CHART_LEVELS */
};

/* Each is absent for NAN, NULL or NO_BUCKET; value_integer also for 0. */
struct value value_absent(void);
struct value value_amount(double amount, enum unit unit);
struct value value_change(double change, enum unit unit);
struct value value_integer(uint32_t number);
struct value value_text(const char *text);
struct value value_place(const char *path, uint32_t line);
struct value value_bucket(enum bucket bucket);
struct value value_grade(const char *name, int rank);
struct value value_bar(double fraction, enum bucket bucket);
struct value value_chart(const double heights[CHART_COLUMNS]);
struct value with_tone(struct value value, enum tone tone);

bool value_is_numeric(struct value value);

/* Adds the value as people read it, made safe. A bar or a chart adds nothing. */
void value_print(struct buffer *out, struct value value);

#endif
