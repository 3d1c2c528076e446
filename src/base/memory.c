#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/status.h"

enum { HUGE_TABLE_SIZE = 2 << 20 };

void out_of_memory(void)
{
    /* The explorer buffers stderr, so this appears after its exit handler restores the screen. */
    fputs("hotline: out of memory\n", stderr);
    exit(STATUS_BAD_INPUT);
}

static void *checked(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

/* Large tables are read at random, so huge pages save both page faults and TLB misses. */
static void *in_huge_pages(void *memory, size_t size)
{
#ifdef MADV_HUGEPAGE
    if (size >= HUGE_TABLE_SIZE) {
        size_t lead = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)memory - lead, lead + size, MADV_HUGEPAGE);
    }
#else
    (void)size;
#endif
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return in_huge_pages(checked(calloc(count ? count : 1, size)), count * size);
}

void *xreallocarray(void *old, size_t count, size_t size)
{
    if (count > SIZE_MAX / size)
        out_of_memory();
    return in_huge_pages(checked(realloc(old, (count ? count : 1) * size)), count * size);
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}

char *xvasprintf(const char *format, va_list arguments)
{
    char *text;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    return text;
}
