/* A line is the same line wherever a diff of the two texts finds it. Functions are diffed first,
 * each with its partner, so that one that moved takes its lines along. */
#include <stdlib.h>

#include "compare/match.h"
#include "compare/texts.h"

/* Nested functions are diffed over and again. Past this, the diff of the file must do. */
enum { MOST_TRACED_LINES = 1000000 };

/* Some lines of a file, from `first` (numbered from 1). */
struct passage {
    file_id file;
    const struct source *source;
    uint32_t first, count;
};

struct tracer {
    struct clues *clues;
    struct twin **twins[SIDE_COUNT]; /* for each file with text, then each line of that */
    bool *is_unchanged;              /* for each base file */
};

static struct twin *twins_in(struct tracer *tracer, enum side side, struct passage passage)
{
    struct twin **twins = &tracer->twins[side][passage.file];
    if (!*twins)
        *twins = xcalloc(passage.source->lines.count, sizeof **twins);
    return *twins + passage.first - 1;
}

static bool say_the_same(struct span a, struct span b)
{
    return a.start && b.start ? span_equal(span_trim(a), span_trim(b)) : a.start == b.start;
}

static void trace_passages(struct tracer *tracer, struct passage base, struct passage now)
{
    const struct excerpt texts[SIDE_COUNT] = {
        { base.source->lines.items + base.first - 1, base.count },
        { now.source->lines.items + now.first - 1, now.count },
    };
    struct twin *old_twins = twins_in(tracer, SIDE_BASE, base);
    struct twin *new_twins = twins_in(tracer, SIDE_NEW, now);
    struct matching lines = follow_lines(texts);
    for (uint32_t i = 0; i < base.count; i++) {
        uint32_t partner = lines.partners[SIDE_BASE][i];
        if (partner == NO_ID || old_twins[i].line || new_twins[partner].line)
            continue;
        bool is_edited = !say_the_same(texts[SIDE_BASE].lines[i], texts[SIDE_NEW].lines[partner]);
        old_twins[i] = (struct twin){ now.file, now.first + partner, is_edited };
        new_twins[partner] = (struct twin){ base.file, base.first + i, is_edited };
    }
    matching_free(&lines);
}

static file_id file_partner(const struct clues *clues, enum side side, file_id file)
{
    return matching_partner(&clues->pairing->of[ROW_FILE], side, file);
}

static bool has_both_texts(struct clues *clues, enum side side, file_id file)
{
    file_id partner = file_partner(clues, side, file);
    return partner != NO_ID && clue_text(clues, side, file) &&
           clue_text(clues, other_side(side), partner);
}

static struct passage whole_file(struct clues *clues, enum side side, file_id file)
{
    const struct source *source = clue_text(clues, side, file);
    return (struct passage){ file, source, 1, (uint32_t)source->lines.count };
}

static bool is_unchanged(struct clues *clues, file_id file)
{
    if (!has_both_texts(clues, SIDE_BASE, file))
        return false;
    const struct source *base = clue_text(clues, SIDE_BASE, file);
    const struct source *now = clue_text(clues, SIDE_NEW, file_partner(clues, SIDE_BASE, file));
    for (size_t i = 0; i < base->lines.count && i < now->lines.count; i++)
        if (!say_the_same(base->lines.items[i], now->lines.items[i]))
            return false;
    return base->lines.count == now->lines.count;
}

struct body_pair {
    struct passage sides[SIDE_COUNT];
};

typedef ARRAY(struct body_pair) body_pairs;

static int by_size(const void *left, const void *right)
{
    const struct passage *a = ((const struct body_pair *)left)->sides;
    const struct passage *b = ((const struct body_pair *)right)->sides;
    return ORDER((uint64_t)a[0].count + a[1].count, (uint64_t)b[0].count + b[1].count);
}

static struct passage passage_of(struct body body)
{
    return (struct passage){ body.file, body.source, body.first_line,
                             body.last_line - body.first_line + 1 };
}

static void add_pair(body_pairs *pairs, struct body base, struct body now)
{
    if (base.source && now.source)
        ARRAY_PUSH(*pairs, (struct body_pair){ { passage_of(base), passage_of(now) } });
}

/* These go by the text alone, since a sampler makes one function of methods that share a name. */
static void add_namesakes(body_pairs *pairs, struct clues *clues, file_id file)
{
    struct body base;
    for (size_t i = 0; (base = clue_nth_body(clues, SIDE_BASE, file, i)).source; i++) {
        struct body now = clue_namesake(clues, SIDE_BASE, base);
        if (clue_namesake(clues, SIDE_NEW, now).first_line == base.first_line)
            add_pair(pairs, base, now);
    }
}

static void add_if_renamed_or_moved(body_pairs *pairs, struct clues *clues, function_id id)
{
    function_id partner = matching_partner(&clues->pairing->of[ROW_FUNCTION], SIDE_BASE, id);
    struct body base = clue_body(clues, SIDE_BASE, id);
    if (partner != NO_ID && !clue_namesake(clues, SIDE_BASE, base).source)
        add_pair(pairs, base, clue_body(clues, SIDE_NEW, partner));
}

/* Small ones first, so that a nested function has the say over its own lines. */
static void trace_functions(struct tracer *tracer)
{
    const struct profile *profile = tracer->clues->sides[SIDE_BASE].profile;
    body_pairs pairs = { 0 };
    for (file_id file = 0; file < profile->files.count; file++)
        if (!tracer->is_unchanged[file])
            add_namesakes(&pairs, tracer->clues, file);
    for (function_id id = 0; id < profile->functions.count; id++) {
        file_id file = profile->functions.items[id].file;
        if (clue_text(tracer->clues, SIDE_BASE, file) && !tracer->is_unchanged[file])
            add_if_renamed_or_moved(&pairs, tracer->clues, id);
    }
    ARRAY_SORT(pairs, by_size);
    size_t traced = 0;
    for (size_t i = 0; i < pairs.count && traced < MOST_TRACED_LINES; i++) {
        const struct passage *sides = pairs.items[i].sides;
        trace_passages(tracer, sides[SIDE_BASE], sides[SIDE_NEW]);
        traced += (size_t)sides[SIDE_BASE].count + sides[SIDE_NEW].count;
    }
    free(pairs.items);
}

static void trace_files(struct tracer *tracer)
{
    struct clues *clues = tracer->clues;
    for (file_id file = 0; file < clues->sides[SIDE_BASE].profile->files.count; file++)
        if (!tracer->is_unchanged[file] && has_both_texts(clues, SIDE_BASE, file))
            trace_passages(tracer, whole_file(clues, SIDE_BASE, file),
                           whole_file(clues, SIDE_NEW, file_partner(clues, SIDE_BASE, file)));
}

static struct twin twin_of_line(const struct tracer *tracer, enum side side, struct line line)
{
    file_id partner = file_partner(tracer->clues, side, line.file);
    if (partner != NO_ID && tracer->is_unchanged[side == SIDE_BASE ? line.file : partner])
        return (struct twin){ partner, line.number };
    const struct twin *twins = tracer->twins[side][line.file];
    if (!twins || line.number > clue_text(tracer->clues, side, line.file)->lines.count)
        return (struct twin){ 0 };
    return twins[line.number - 1];
}

/* Flags the lines that had no text to go by, on their own side or across. */
static bool *pair_twins(const struct tracer *tracer, enum side side)
{
    struct clues *clues = tracer->clues;
    const struct profile *own = clues->sides[side].profile;
    const struct profile *other = clues->sides[other_side(side)].profile;
    bool *is_blind = xcalloc(own->lines.count, sizeof *is_blind);
    for (line_id id = 0; id < own->lines.count; id++) {
        struct line line = own->lines.items[id];
        struct twin twin = clues->pairing->line_twins[side][id] = twin_of_line(tracer, side, line);
        if (twin.line)
            matching_pair_from(&clues->pairing->of[ROW_LINE], side, id,
                               profile_find_line(other, twin.file, twin.line));
        else
            is_blind[id] = !has_both_texts(clues, side, line.file);
    }
    return is_blind;
}

/* For a line that was lifted out into a function of another file. */
static uint64_t text_of_stray_line(void *context, enum side side, line_id id)
{
    struct clues *clues = context;
    struct line line = clues->sides[side].profile->lines.items[id];
    const struct source *text = clue_text(clues, side, line.file);
    if (!text || line.number > text->lines.count || clues->pairing->line_twins[side][id].line)
        return NO_KEY;
    return key_of_code(text->lines.items[line.number - 1]);
}

static void list_doubtful_files(struct clues *clues)
{
    const struct side_clues *base = &clues->sides[SIDE_BASE];
    const figures *selves = &default_metric(base->profile)->frames;
    bool *is_mine = xcalloc(base->profile->files.count, sizeof *is_mine);
    for (frame_id id = 0; id < base->profile->frames.count; id++) {
        struct frame frame = base->profile->frames.items[id];
        bool has_cost = figure_at(selves, id, 1) != 0; /* any frame of a sampled stack may */
        if (frame.line != NO_ID && has_cost &&
            (frame.function == NO_ID || base->run->is_mine[frame.function]))
            is_mine[base->profile->lines.items[frame.line].file] = true;
    }
    for (file_id file = 0; file < base->profile->files.count; file++) {
        if (!is_mine[file] || file_partner(clues, SIDE_BASE, file) == NO_ID ||
            has_both_texts(clues, SIDE_BASE, file))
            continue;
        ARRAY_PUSH(clues->pairing->files_without_text, file);
        if (has_only_new_text(clues->pairing, file))
            ARRAY_PUSH(clues->pairing->files_with_one_text, file);
    }
    free(is_mine);
}

void match_lines(struct clues *clues)
{
    const size_t *file_counts = clues->pairing->of[ROW_FILE].counts;
    const size_t *line_counts = clues->pairing->of[ROW_LINE].counts;
    if (line_counts[SIDE_BASE] == 0 || line_counts[SIDE_NEW] == 0)
        return;
    struct tracer tracer = { clues, .is_unchanged = xcalloc(file_counts[SIDE_BASE], sizeof(bool)) };
    for (enum side side = 0; side < SIDE_COUNT; side++)
        tracer.twins[side] = xcalloc(file_counts[side], sizeof(struct twin *));
    for (file_id file = 0; file < file_counts[SIDE_BASE]; file++)
        tracer.is_unchanged[file] = is_unchanged(clues, file);
    trace_functions(&tracer);
    trace_files(&tracer);

    bool *const is_blind[SIDE_COUNT] = { pair_twins(&tracer, SIDE_BASE),
                                         pair_twins(&tracer, SIDE_NEW) };
    matching_run(&clues->pairing->of[ROW_LINE], &(struct pass){ text_of_stray_line }, clues);
    match_lines_by_shift(clues, is_blind);
    list_doubtful_files(clues);

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (file_id file = 0; file < file_counts[side]; file++)
            free(tracer.twins[side][file]);
        free(tracer.twins[side]);
        free(is_blind[side]);
    }
    free(tracer.is_unchanged);
}
