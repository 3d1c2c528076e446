/* Checks a file's text against what the profile recorded in that file. */
#ifndef HOTLINE_SOURCE_FIT_H
#define HOTLINE_SOURCE_FIT_H

#include "model/profile.h"
#include "source/file_text.h"

/* Each file's functions and frames, as chains that end in NO_ID. They are made when first used. */
struct fit_checker {
    const struct profile *profile;
    function_id *first_functions, *next_functions;
    frame_id *first_frames, *next_frames;
};

void fit_checker_free(struct fit_checker *checker);

/* The first sign that the text is not what ran, or NULL. The caller frees it. */
char *find_misfit(struct fit_checker *checker, file_id file, const struct file_text *text);

/* Whether the text defines most of the functions recorded in the file, and at least one. */
bool defines_recorded_functions(struct fit_checker *checker, file_id file,
                                const struct file_text *text);

#endif
