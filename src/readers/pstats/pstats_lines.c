#include "readers/pstats/pstats_lines.h"

#include "readers/common/log_lines.h"

enum { TIME_COLUMNS = 4 };

/* The end of the text that is made of those characters. */
static struct span tail_of(struct span text, const char *characters)
{
    size_t start = text.length;
    while (start && text.start[start - 1] && strchr(characters, text.start[start - 1]))
        start--;
    return span_from(text, start);
}

bool pstats_parse_header(struct span line, struct pstats_header *header)
{
    size_t at = span_find(line, " function calls ");
    struct span rest = span_from(line, at);
    return at != NOT_FOUND && span_contains(rest, " seconds") &&
           span_to_double(tail_of(span_head(line, at), "-0123456789"), &header->calls) &&
           number_after(rest, " in ", &header->seconds);
}

bool pstats_parse_reduction(struct span line, double *rows)
{
    return number_after(span_from(line, span_find(line, "List reduced from ")), " to ", rows);
}

bool pstats_parse_titles(struct span line, bool *is_sampled)
{
    if (!span_ends_with(span_trim(line), PSTATS_LOCATION_TITLE) || !span_contains(line, "tottime"))
        return false;
    *is_sampled = span_contains(line, "persample");
    return *is_sampled || span_contains(line, "percall");
}

static bool parse_counts(struct span word, struct pstats_figures *entry)
{
    struct span calls = tail_of(word, "-/0123456789"), primitive = calls;
    if (calls.length < word.length && word.start[word.length - calls.length - 1] == '.')
        return false;
    span_split(calls, '/', &calls, &primitive);
    return span_to_double(calls, &entry->calls) &&
           span_to_double(primitive, &entry->primitive_calls);
}

static size_t take_times(struct span *rest, double times[TIME_COLUMNS])
{
    size_t count = 0;
    struct span ahead = *rest, word;
    while (count < TIME_COLUMNS && span_next_word(&ahead, &word) &&
           span_find_byte(word, '.') != NOT_FOUND && span_to_double(word, &times[count])) {
        *rest = ahead;
        count++;
    }
    return count;
}

bool pstats_parse_row(struct span line, struct pstats_row *row)
{
    struct pstats_figures *entry = &row->figures;
    for (struct span word; span_next_word(&line, &word);) {
        if (!parse_counts(word, entry))
            continue;
        /* A time for each call is left blank when there was no call to divide by. */
        double times[TIME_COLUMNS] = { 0 };
        size_t wanted = 2U + (entry->calls != 0) + (entry->primitive_calls != 0);
        if (take_times(&line, times) != wanted)
            continue;
        entry->self = times[0];
        entry->total = times[entry->calls != 0 ? 2 : 1];
        row->location = span_trim(line);
        return true;
    }
    return false;
}

/* Both the file and the name can hold colons and brackets, so split at the first ":digits(". */
bool pstats_parse_location(struct span location, struct pstats_key *key)
{
    if (span_starts_with(location, "{") && span_ends_with(location, "}")) {
        *key = (struct pstats_key){ .file = SPAN("~"), .name = location };
        return true;
    }
    if (!span_take_suffix(&location, ")"))
        return false;
    for (size_t open = 0; open < location.length; open++) {
        if (location.start[open] != '(')
            continue;
        struct span digits = tail_of(span_head(location, open), "-0123456789");
        *key = (struct pstats_key){ span_head(location, open - digits.length),
                                    span_from(location, open + 1), 0 };
        if (span_take_suffix(&key->file, ":None") ||
            (span_take_suffix(&key->file, ":") &&
             (span_is(digits, "-1") || span_to_u32(digits, &key->line))))
            return true;
    }
    return false;
}
