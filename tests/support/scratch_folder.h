/* A test that runs in an empty working folder of its own. */
#ifndef HOTLINE_TESTS_SUPPORT_SCRATCH_FOLDER_H
#define HOTLINE_TESTS_SUPPORT_SCRATCH_FOLDER_H

#include "support/testing.h"

#define IN_SCRATCH_FOLDER(test)                                                                    \
    cmocka_unit_test_setup_teardown(test, enter_scratch_folder, leave_scratch_folder)

/* The working folder is "work" inside it, so "../name" lies outside that and is still removed. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);

/* Makes the folders that lead to the file too. */
void write_scratch_file(const char *path, const char *text);

#endif
