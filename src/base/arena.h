/* Memory that is freed all at once. Running out of it is fatal. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

/* Ready for use when zeroed. */
struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
};

#define SCRATCH_ARENA(name) __attribute__((cleanup(arena_free))) struct arena name = {0}

/* Zeroed, and aligned for any type. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void arena_free(struct arena *arena);
/* Makes `arena` the owner of all that `other` holds, and empties `other`. */
void arena_adopt(struct arena *arena, struct arena *other);

/* Passes NULL through. */
char *arena_strdup(struct arena *arena, const char *text);
char *arena_strndup(struct arena *arena, const char *text, size_t limit);
char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Ends cudiag if memory that was just asked for is NULL. */
void *must_have(void *memory) __attribute__((returns_nonnull));
