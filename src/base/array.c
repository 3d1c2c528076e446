#include "base/array.h"

#include <stdlib.h>

enum { SMALLEST_CAPACITY = 4 };

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    size_t grown = *capacity + *capacity / 2 + SMALLEST_CAPACITY;
    *capacity = grown > wanted ? grown : wanted;
    return xreallocarray(items, *capacity, size);
}

void array_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}

void string_list_add(string_list *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ARRAY_PUSH(*list, xvasprintf(format, arguments));
    va_end(arguments);
}

void string_list_free(string_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (string_list){ 0 };
}
