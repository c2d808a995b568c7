/* Growth by doubling, which wastes at most as much as it keeps. */
#include "base/vec.h"

#include <string.h>
#include <sys/param.h>

void vec_make_room(struct arena *arena, struct vec *vec, size_t item_size, size_t more)
{
    if (vec->count < vec->capacity)
        return;
    vec->capacity = vec->count + MAX(more, vec->count ? vec->count : 4);
    void *items = arena_alloc(arena, vec->capacity * item_size);
    vec->at = vec->count ? memcpy(items, vec->at, vec->count * item_size) : items;
}

void *vec_grow(struct arena *arena, struct vec *vec, size_t item_size)
{
    vec_make_room(arena, vec, item_size, 0);
    return memset((char *)vec->at + vec->count++ * item_size, 0, item_size);
}

bool numbers_contain(const struct numbers *numbers, int number)
{
    vec_each (each, numbers)
        if (*each == number)
            return true;
    return false;
}
