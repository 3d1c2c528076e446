#include "cli/commands.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

void tell_user(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);

    char *safe = text_safe(message);
    fflush(stdout); /* so that it follows the report in a shared log */
    fprintf(stderr, "hotline: %s\n", safe);
    free(safe);
    free(message);
}
