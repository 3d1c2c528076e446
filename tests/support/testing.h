/* cmocka, with the headers that it needs first, and what most tests share. */
#ifndef HOTLINE_TESTS_SUPPORT_TESTING_H
#define HOTLINE_TESTS_SUPPORT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* ours is in base/error.h; fail_msg needs cmocka's, so use fail_test */

#include "model/profile.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define RUN_TESTS(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = { __VA_ARGS__ };                                         \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }

#define fail_test(...) fail_test_at(__FILE__, __LINE__, __VA_ARGS__)
#define assert_near(got, wanted) assert_near_at(__FILE__, __LINE__, got, wanted)
#define assert_contains(text, part) assert_contains_at(__FILE__, __LINE__, text, part)

_Noreturn void fail_test_at(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);

/* To one part in a million. */
void assert_near_at(const char *file, int line, double got, double wanted);
void assert_contains_at(const char *file, int line, const char *text, const char *part);

/* A path from the top of the source tree. The caller frees it. */
char *project_path(const char *relative);

/* These fail the test unless the profile loads. */
struct profile *load_project_file(const char *relative);
struct profile *load_text(const char *text);
struct profile *load_bytes(struct span bytes);

/* Fails the test unless the bytes are refused with a message that holds `cause`. */
void assert_refused(struct span bytes, const char *cause);

/* Fails the test unless there is one. */
function_id function_named(const struct profile *profile, const char *name);

/* A repeatable number below `limit`. */
uint32_t random_below(uint64_t *seed, uint32_t limit);

#endif
