#include "base/embedded.h"

const struct embedded_file *embedded_next(const char *prefix, const struct embedded_file *previous)
{
    for (const struct embedded_file *file = previous ? previous + 1 : embedded_files; file->path;
         file++)
        if (span_starts_with(span_of(file->path), prefix))
            return file;
    return NULL;
}
