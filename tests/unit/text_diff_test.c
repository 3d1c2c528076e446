#include "base/text_diff.h"

#include <stdlib.h>

#include "support/testing.h"

/* Each character is a line. */
static struct span *lines_of(const char *text)
{
    struct span *lines = xcalloc(strlen(text), sizeof *lines);
    for (size_t i = 0; text[i]; i++)
        lines[i] = (struct span){ text + i, 1 };
    return lines;
}

static uint32_t *align(const char *old_text, const char *new_text)
{
    struct span *old_lines = lines_of(old_text), *new_lines = lines_of(new_text);
    uint32_t *partners = align_lines(old_lines, strlen(old_text), new_lines, strlen(new_text));
    free(old_lines);
    free(new_lines);
    return partners;
}

/* `wanted` has a digit, or a dash, for each old line. */
static void assert_aligned(const char *old_text, const char *new_text, const char *wanted)
{
    uint32_t *partners = align(old_text, new_text);
    for (size_t i = 0; wanted[i]; i++)
        assert_int_equal(partners[i], wanted[i] == '-' ? NO_ID : (uint32_t)(wanted[i] - '0'));
    free(partners);
}

TEST(lines_follow_insertions_and_deletions)
{
    assert_aligned("abc", "abc", "012");
    assert_aligned("abc", "xaybc", "134");
    assert_aligned("abcd", "ad", "0--1");
    assert_aligned("abc", "", "---");
    assert_aligned("abc", "xyz", "---");
}

TEST(unique_lines_outweigh_repeated_ones)
{
    assert_aligned("x...ab", "ab...y", "----01");
}

TEST(stretches_without_unique_lines_are_aligned_too)
{
    assert_aligned("xaabby", "zaabbw", "-1234-");
}

TEST(pairs_are_equal_and_in_order)
{
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        char texts[2][40] = { 0 };
        for (int side = 0; side < 2; side++)
            for (uint32_t i = random_below(&seed, 40); i-- > 0;)
                texts[side][i] = (char)('a' + random_below(&seed, 2 + (uint32_t)round % 20));
        uint32_t *partners = align(texts[0], texts[1]), next = 0;
        for (size_t i = 0; texts[0][i]; i++) {
            if (partners[i] == NO_ID)
                continue;
            assert_true(partners[i] >= next);
            assert_int_equal(texts[0][i], texts[1][partners[i]]);
            next = partners[i] + 1;
        }
        free(partners);
    }
}

TEST(a_huge_stretch_with_no_anchor_is_given_up)
{
    enum { LENGTH = 200000 };
    char *old_text = xcalloc(LENGTH + 1, 1), *new_text = xcalloc(LENGTH + 1, 1);
    for (size_t i = 0; i < LENGTH; i++) {
        old_text[i] = "ab"[i % 2];
        new_text[i] = "ba"[i % 2];
    }
    uint32_t *partners = align(old_text, new_text);
    assert_int_equal(partners[LENGTH / 2], NO_ID);
    free(partners);
    free(old_text);
    free(new_text);
}

RUN_TESTS(cmocka_unit_test(lines_follow_insertions_and_deletions),
          cmocka_unit_test(unique_lines_outweigh_repeated_ones),
          cmocka_unit_test(stretches_without_unique_lines_are_aligned_too),
          cmocka_unit_test(pairs_are_equal_and_in_order),
          cmocka_unit_test(a_huge_stretch_with_no_anchor_is_given_up))
