/* How a link-mode program tells cudiag what it did: one line for each fact, which
 * src/linkmodes/transcript.c reads. Valid as C99, as C++ and as CUDA. */
#pragma once

#include <stdarg.h>
#include <stdio.h>

/* Flushed at once, since the next thing may be a crash. */
__attribute__((format(printf, 2, 3))) static inline void say(const char *key, const char *format,
                                                             ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("\ncudiag-link %s=", key);
    vprintf(format, arguments);
    putchar('\n');
    fflush(stdout);
    va_end(arguments);
}
