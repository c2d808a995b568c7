/* A chain of blocks, handed out front to back. */
#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/error.h"

enum { BLOCK_SIZE = 16 * 1024 };

/* Null unless AddressSanitizer is linked in. It sees overflows only between separate blocks. */
extern void __asan_init(void) __attribute__((weak));
extern void __asan_poison_memory_region(const volatile void *start, size_t size)
    __attribute__((weak));

struct arena_block {
    struct arena_block *next;
    size_t size; /* of `bytes` */
    bool mapped;
    alignas(max_align_t) char bytes[];
};

static int out_of_memory_status = EXIT_OWN_FAILURE;

void must_have_set_status(int status)
{
    out_of_memory_status = status;
}

void *must_have(void *memory)
{
    if (!memory) {
        fputs("cudiag: out of memory\n", stderr);
        _exit(out_of_memory_status);
    }
    return memory;
}

static char *add_block(struct arena *arena, void *memory, size_t size)
{
    struct arena_block *block = must_have(memory);
    *block = (struct arena_block){arena->blocks, size, false};
    arena->blocks = block;
    return block->bytes;
}

static void open_block(struct arena *arena, size_t size)
{
    arena->next = add_block(arena, malloc(sizeof(struct arena_block) + size), size);
    arena->left = size;
}

static void *take_from_space(struct arena *arena, size_t size, size_t room)
{
    char *bytes = must_have(
        room <= arena->space_size - arena->space_used ? arena->space + arena->space_used : NULL);
    arena->space_used += room;
    if (__asan_poison_memory_region)
        __asan_poison_memory_region(bytes + size, room - size);
    return bytes;
}

/* A shared block is zeroed piece by piece: most arenas never touch more than its first page. */
void *arena_alloc(struct arena *arena, size_t size)
{
    size_t room = roundup(size + (!size || __asan_init), alignof(max_align_t));
    if (arena->space && room > arena->left)
        return take_from_space(arena, size, room);
    if (!arena->space && (__asan_init || room > BLOCK_SIZE / 4))
        return add_block(arena, calloc(1, sizeof(struct arena_block) + size), size);
    if (room > arena->left)
        open_block(arena, BLOCK_SIZE);
    char *bytes = arena->next;
    arena->left -= room;
    arena->next += room;
    return memset(bytes, 0, size);
}

void arena_free(struct arena *arena)
{
    for (struct arena_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        if (block->mapped)
            munmap(block, sizeof *block + block->size);
        else
            free(block);
    }
    *arena = (struct arena){0};
}

void arena_reserve(struct arena *arena, size_t size)
{
    if (size > arena->left && !__asan_init)
        open_block(arena, size);
}

void arena_confine(struct arena *arena, char *space, size_t size)
{
    arena->space = space;
    arena->space_size = size;
    arena->space_used = sizeof(struct arena_block);
}

size_t arena_save(const struct arena *arena, char *copy)
{
    size_t size = 0;
    for (const struct arena_block *block = arena->blocks; block; block = block->next) {
        if (copy)
            memcpy(copy + size, block->bytes, block->size);
        size += block->size;
    }
    return size;
}

void arena_restore(struct arena *arena, const char *copy)
{
    for (struct arena_block *block = arena->blocks; block; block = block->next) {
        memcpy(block->bytes, copy, block->size);
        copy += block->size;
    }
}

/* It becomes private, or the next worker's changes would show before that one is done. */
void arena_take_space(struct arena *arena, char *space, size_t size, size_t used)
{
    size_t kept = used > sizeof(struct arena_block) ? roundup(used, getpagesize()) : 0;
    if (kept) {
        void *copy = mmap(NULL, kept, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        memcpy(must_have(copy == MAP_FAILED ? NULL : copy), space, used);
        copy = mremap(copy, kept, kept, MREMAP_MAYMOVE | MREMAP_FIXED, space);
        add_block(arena, copy == MAP_FAILED ? NULL : copy, used - sizeof(struct arena_block));
        arena->blocks->mapped = true;
    }
    munmap(space + kept, size - kept);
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
