/* Patterns in which `*` stands for any text. Thousands cost no more to match than a few. */
#ifndef HOTLINE_ANALYSIS_CLASSIFY_PATTERN_SET_H
#define HOTLINE_ANALYSIS_CLASSIFY_PATTERN_SET_H

#include "base/hash.h"

struct pattern {
    struct span text; /* borrowed */
    uint32_t value;
    uint32_t rank;
    uint32_t letters; /* that are not `*` */
    uint32_t next;    /* with the same literal start */
};

struct pattern_node {
    uint32_t child, sibling, patterns;
    char byte;
};

/* A trie of the patterns' literal starts. A zeroed set is empty. */
struct pattern_set {
    ARRAY(struct pattern) patterns;
    ARRAY(struct pattern_node) nodes;
};

void pattern_set_add(struct pattern_set *set, struct span text, uint32_t value, uint32_t rank);
void pattern_set_free(struct pattern_set *set);

/* The best of `best`, which may be NULL, and the patterns that match the whole text: the one of the
 * highest rank, and then with the most letters. */
const struct pattern *pattern_set_match(const struct pattern_set *set, struct span text,
                                        const struct pattern *best);

/* False when no text with this start can match. */
bool pattern_set_may_match(const struct pattern_set *set, struct span start);

#endif
