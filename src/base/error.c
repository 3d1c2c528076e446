#include "base/error.h"

#include <stdio.h>
#include <string.h>

void error_set(struct error *err, long line, const char *format, ...)
{
    char message[sizeof err->message]; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(err->message, message, sizeof message);
    err->line = line;
}

void error_name_file(struct error *err, const char *file)
{
    if (err->line > 0)
        error_set(err, 0, "%s:%ld: %s", file, err->line, err->message);
    else
        error_set(err, 0, "%s: %s", file, err->message);
}
