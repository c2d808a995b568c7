/* Growth by doubling, which wastes at most as much as it keeps. */
#include "base/vec.h"

#include <string.h>

void *vec_grow(struct arena *arena, struct vec *vec, size_t item_size)
{
    if (vec->count >= vec->capacity) {
        vec->capacity = vec->count ? 2 * vec->count : 4;
        void *items = arena_alloc(arena, vec->capacity * item_size);
        vec->at = vec->count ? memcpy(items, vec->at, vec->count * item_size) : items;
    }
    return memset((char *)vec->at + vec->count++ * item_size, 0, item_size);
}
