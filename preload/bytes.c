/* The little of libc that the auditor needs. The compiler calls memcpy and memset by itself. */
#include <sys/mman.h>

#include "auditor.h"

enum { POOL_CHUNK = 64 * 1024 };

size_t text_length(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

const char *text_after(const char *text, const char *prefix)
{
    while (*prefix)
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = (char)byte;
    return to;
}

void *pool_alloc(size_t size)
{
    static char *next;
    static size_t left;
    size = (size + sizeof(void *) - 1) & -sizeof(void *);
    if (size > left) {
        size_t chunk = size > POOL_CHUNK ? size : POOL_CHUNK;
        long mapped =
            SYSCALL(mmap, 0, chunk, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapped < 0)
            return NULL;
        next = (char *)mapped;
        left = chunk;
    }
    left -= size;
    next += size;
    return next - size;
}
