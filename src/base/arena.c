/* A chain of blocks, handed out front to back. */
#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

enum { BLOCK_SIZE = 16 * 1024 };

/* Null unless AddressSanitizer is linked in. It sees overflows only between separate blocks. */
extern void __asan_init(void) __attribute__((weak));

struct arena_block {
    struct arena_block *next;
    alignas(max_align_t) char bytes[];
};

void *must_have(void *memory)
{
    if (!memory) {
        fputs("cudiag: out of memory\n", stderr);
        _exit(EXIT_OWN_FAILURE);
    }
    return memory;
}

static char *add_block(struct arena *arena, void *memory)
{
    struct arena_block *block = must_have(memory);
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

static void *alloc_alone(struct arena *arena, size_t size)
{
    return add_block(arena, calloc(1, sizeof(struct arena_block) + size));
}

/* A shared block is zeroed piece by piece: most arenas never touch more than its first page. */
void *arena_alloc(struct arena *arena, size_t size)
{
    if (__asan_init)
        return alloc_alone(arena, size);
    size = size ? (size + alignof(max_align_t) - 1) & -alignof(max_align_t) : alignof(max_align_t);
    if (size > BLOCK_SIZE / 4)
        return alloc_alone(arena, size);
    if (size > arena->left) {
        arena->next = add_block(arena, malloc(sizeof(struct arena_block) + BLOCK_SIZE));
        arena->left = BLOCK_SIZE;
    }
    arena->left -= size;
    arena->next += size;
    return memset(arena->next - size, 0, size);
}

void arena_free(struct arena *arena)
{
    for (struct arena_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (struct arena){0};
}

void arena_adopt(struct arena *arena, struct arena *other)
{
    struct arena_block **end = &other->blocks;
    while (*end)
        end = &(*end)->next;
    *end = arena->blocks;
    arena->blocks = other->blocks;
    *other = (struct arena){0};
}

char *arena_strndup(struct arena *arena, const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);
    return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        text = must_have(NULL);
    char *copy = arena_strdup(arena, text);
    free(text);
    return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}
