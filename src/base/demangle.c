/* Wraps the C++ runtime's demangler. */
#include "base/demangle.h"

#include <stdlib.h>

#include "base/text.h"

char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

const char *demangle(struct arena *arena, const char *symbol)
{
    /* Without this test, a C function named `f` would come out as the type `float`. */
    if (!symbol || !text_starts(symbol, "_Z"))
        return arena_strdup(arena, symbol);
    char *plain = __cxa_demangle(symbol, NULL, NULL, NULL);
    const char *copy = arena_strdup(arena, plain ? plain : symbol);
    free(plain);
    return copy;
}
