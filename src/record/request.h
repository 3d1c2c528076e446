/* Keeps a request beside its recording, as data. record.h declares how to read it back. */
#ifndef HOTLINE_RECORD_REQUEST_H
#define HOTLINE_RECORD_REQUEST_H

#include "base/buffer.h"
#include "record/record.h"

/* Its name inside PROFILE.source/. */
#define REQUEST_FILE ".hotline-request.json"

/* `output` is the path that later recordings are named after. */
char *request_to_json(const struct record_request *request, const char *recorder,
                      const char *output) NEVER_NULL;

char *shell_quote(const char *word) NEVER_NULL;
void add_shell_word(struct buffer *line, const char *word);

#endif
