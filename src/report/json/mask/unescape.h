/* Undoes the escapes of C, JSON, shells, URLs and HTML, and keeps track of where each byte was. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

struct unescaped {
    const char *text;
    size_t length;
    const size_t *origins; /* offsets in the first text, `length + 1` of them; NULL in that text */
};

/* Removes one layer of escapes. False if there was none. */
bool unescape(struct arena *arena, struct unescaped *view);
/* Turns a span of the view into one of the first text, of whole escapes. */
void unescaped_span(const struct unescaped *view, size_t *start, size_t *end);
