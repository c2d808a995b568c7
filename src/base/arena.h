/* Memory that is freed all at once. Running out of it is fatal. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* Ready for use when zeroed. */
struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
    char *space; /* see arena_confine */
    size_t space_size, space_used;
};

#define SCRATCH_ARENA(name) __attribute__((cleanup(arena_free))) struct arena name = {0}

/* Zeroed, and aligned for any type. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void arena_free(struct arena *arena);
/* Makes `arena` the owner of all that `other` holds, and empties `other`. */
void arena_adopt(struct arena *arena, struct arena *other);

/* These five bring a worker's results back. The first makes room for small ones in a block. */
void arena_reserve(struct arena *arena, size_t size);
/* In the worker: what does not fit that block comes from `space`, a zeroed, shared mapping. */
void arena_confine(struct arena *arena, char *space, size_t size);
/* Copies the blocks, unless `copy` is NULL, and returns their size. */
size_t arena_save(const struct arena *arena, char *copy);
void arena_restore(struct arena *arena, const char *copy);
/* Becomes the owner of the mapping, and keeps its first `used` bytes where they are. */
void arena_take_space(struct arena *arena, char *space, size_t size, size_t used);

/* Passes NULL through. */
char *arena_strdup(struct arena *arena, const char *text);
char *arena_strndup(struct arena *arena, const char *text, size_t limit);
char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Ends cudiag if memory that was just asked for is NULL. */
void *must_have(void *memory) __attribute__((returns_nonnull));
/* The status with which that ends it, in place of 125. */
void must_have_set_status(int status);
