/* A hash table from strings to pointers, in an arena. Keys are borrowed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

/* Ready for use when zeroed. */
struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

/* NULL if the key is absent. */
void *map_get(const struct map *map, const char *key);
/* Where the key's value is kept: NULL at first. The address lasts until another key is added. */
void **map_place(struct arena *arena, struct map *map, const char *key);
/* For a map used as a set: true the first time that it is given this key. */
bool map_mark(struct arena *arena, struct map *map, const char *key);
/* The set's own copy of the text, which is made the first time. NULL for NULL. */
const char *map_intern(struct arena *arena, struct map *set, const char *text);

/* A set of names, in the order in which they came. Ready for use when zeroed. */
struct names {
    struct strings list;
    struct map set;
};
/* Copies a name that is new. */
void names_add(struct arena *arena, struct names *names, const char *name);
void names_add_all(struct arena *arena, struct names *names, const struct names *more);
bool names_have(const struct names *names, const char *name);

/* The function that ELF's GNU hash tables use too. */
uint32_t map_hash(const char *key);
/* Spreads hashes, which are close for close names, over a table whose size is a power of two. */
static inline size_t map_spread(uint32_t hash, size_t capacity)
{
    return (hash * UINT64_C(0x9e3779b97f4a7c15)) >> 32 & (capacity - 1);
}
