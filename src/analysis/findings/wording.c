#include "analysis/findings/wording.h"

#include <stdio.h>

#include "base/path.h"
#include "base/text.h"

enum { NAME_WIDTH = 36, NAME_BYTES = 80 };

static PRINTF_LIKE(1, 2) struct phrase phrase(const char *format, ...)
{
    struct phrase out;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out.text, sizeof out.text, format, arguments);
    va_end(arguments);
    return out;
}

struct short_text percent_words(double share)
{
    return format_in_words(share, UNIT_PERCENT);
}

struct short_text count_words(double count)
{
    return format_amount(count, UNIT_COUNT);
}

struct phrase name_words(const char *name)
{
    struct span whole = span_of(name), head = span_head(whole, NAME_BYTES);
    if (text_fit_start(head, NAME_WIDTH).length == whole.length)
        return phrase("%s", name);
    struct span start = text_fit_start(head, NAME_WIDTH - 1);
    return phrase("%.*s…", (int)start.length, start.start);
}

/* "time.sleep" of <built-in method time.sleep>; "recv" of <method 'recv' of 'socket' objects>. */
static bool take_builtin_name(struct span *name)
{
    struct span inside = span_from(span_head(*name, name->length - 1), 1), rest;
    bool is_builtin =
        span_take_prefix(&inside, "built-in method ") ||
        (span_take_prefix(&inside, "method '") && span_split(inside, '\'', &inside, &rest));
    if (is_builtin)
        *name = inside;
    return is_builtin;
}

/* A long name loses the package that it is in before it loses its end. */
static struct phrase function_words(const char *name)
{
    struct span text = span_of(name), package;
    if (take_builtin_name(&text))
        return name_words(phrase("%.*s", SPAN_QUOTED(text)).text);
    if (text.length > NAME_WIDTH && !strpbrk(name, "< "))
        span_split_last(text, '/', &package, &text);
    return name_words(text.start);
}

struct phrase location_words(const struct profile *profile, struct place place)
{
    if (place.file == NO_ID)
        return phrase("no known line");
    struct phrase file = name_words(path_base_name(profile_path(profile, place.file)));
    return place.line ? phrase("%s:%u", file.text, place.line) : file;
}

static bool has_own_name(const struct profile *profile, struct place place)
{
    if (place.function == NO_ID)
        return false;
    return place.file == NO_ID || profile_function_name(profile, place.function)[0] != '<';
}

struct phrase subject_words(const struct profile *profile, struct place place)
{
    return has_own_name(profile, place)
               ? function_words(profile_function_name(profile, place.function))
               : location_words(profile, place);
}

struct phrase place_words(const struct profile *profile, struct place place)
{
    if (place.file == NO_ID || !has_own_name(profile, place))
        return subject_words(profile, place);
    return phrase("%s (%s)", subject_words(profile, place).text,
                  location_words(profile, place).text);
}

struct phrase cost_words(const struct digest *digest, struct culprit culprit)
{
    const char *base = digest->metric->role == ROLE_GPU_TIME ? "the GPU's time"
                       : !digest_is_of_time(digest)          ? "the total"
                       : digest->parked_threads              ? "the working threads' time"
                                                             : "the run";
    /* A bare count of nanoseconds or cycles would tell the reader nothing. */
    if (digest_is_of_time(digest) && digest->metric->unit != UNIT_SECONDS &&
        digest->metric->sample_weight > 1)
        return phrase("%s of %s", percent_words(culprit.share).text, base);
    return phrase("%s of %s (%s)", percent_words(culprit.share).text, base,
                  format_in_words(culprit.amount, digest->metric->unit).text);
}
