#include "readers/common/spelt_number.h"

#include <ctype.h>
#include <math.h>

#include "base/memory.h"

enum { LONGEST_NUMBER = 60, GROUP_DIGITS = 3 };

/* A blank, a no-break space, a narrow one, and two apostrophes. */
static const char *const shared_group_marks[] = { " ", "\u00a0", "\u202f", "'", "\u2019" };

static const char *const words_for_nothing[] = {
    "", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "none",
};

static bool take_group_mark(struct span *text, enum decimal_mark mark)
{
    if (text->length == 0)
        return false;
    for (size_t i = 0; i < COUNT(shared_group_marks); i++)
        if (span_take_prefix(text, shared_group_marks[i]))
            return true;
    return span_take_prefix(text, mark == DECIMAL_POINT ? "," : ".");
}

static struct span take_digits(struct span *text)
{
    size_t count = 0;
    while (count < text->length && isdigit((unsigned char)text->start[count]))
        count++;
    struct span digits = span_head(*text, count);
    *text = span_from(*text, count);
    return digits;
}

struct plain_number {
    char text[LONGEST_NUMBER];
    size_t length;
};

static void append(struct plain_number *plain, struct span text)
{
    memcpy(plain->text + plain->length, text.start, text.length);
    plain->length += text.length;
}

static bool take_whole_part(struct span *text, enum decimal_mark mark, struct plain_number *plain)
{
    struct span first = take_digits(text);
    bool may_be_grouped = first.length && first.length <= GROUP_DIGITS && first.start[0] != '0';
    append(plain, first);
    while (take_group_mark(text, mark)) {
        struct span group = take_digits(text);
        if (!may_be_grouped || group.length != GROUP_DIGITS)
            return false;
        append(plain, group);
    }
    return true;
}

double read_spelt_number(struct span text, enum decimal_mark mark)
{
    double number = NAN;
    bool may_be_plain = mark == DECIMAL_POINT && text.length <= LONGEST_NUMBER;
    if (text.length == 0 || (may_be_plain && span_to_double(text, &number)))
        return number;
    bool is_percent = span_take_suffix(&text, "%");
    span_take_suffix(&text, "\u00a0");
    span_take_suffix(&text, "\u202f");
    text = span_trim(text);
    if (text.length > LONGEST_NUMBER)
        return NAN;
    struct plain_number plain = { 0 };
    if (span_take_prefix(&text, "-") || span_take_prefix(&text, "\u2212"))
        append(&plain, SPAN("-"));
    if (!take_whole_part(&text, mark, &plain))
        return NAN;
    if (span_take_prefix(&text, mark == DECIMAL_POINT ? "." : ","))
        append(&plain, SPAN("."));
    append(&plain, text);
    if (!span_to_double((struct span){ plain.text, plain.length }, &number))
        return NAN;
    return is_percent ? number / 100 : number;
}

bool spells_nothing(struct span text)
{
    for (size_t i = 0; i < COUNT(words_for_nothing); i++)
        if (span_is_ignoring_case(text, words_for_nothing[i]))
            return true;
    return false;
}
