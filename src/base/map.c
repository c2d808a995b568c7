/* Open addressing, never more than half full. */
#include "base/map.h"

#include <string.h>

struct map_slot {
    const char *key;
    void *value;
    uint32_t hash;
};

uint32_t map_hash(const char *key)
{
    uint32_t hash = 5381;
    for (; *key; key++)
        hash = hash * 33 + (unsigned char)*key;
    return hash;
}

static struct map_slot *find(const struct map *map, const char *key, uint32_t hash)
{
    for (size_t i = map_spread(hash, map->capacity);; i = (i + 1) & (map->capacity - 1)) {
        struct map_slot *slot = &map->slots[i];
        if (!slot->key || (slot->hash == hash && strcmp(slot->key, key) == 0))
            return slot;
    }
}

static void grow(struct arena *arena, struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = arena_alloc(arena, map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *find(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
}

void *map_get(const struct map *map, const char *key)
{
    return map->count && key ? find(map, key, map_hash(key))->value : NULL;
}

void **map_place(struct arena *arena, struct map *map, const char *key)
{
    if (2 * map->count >= map->capacity)
        grow(arena, map);
    uint32_t hash = map_hash(key);
    struct map_slot *slot = find(map, key, hash);
    if (!slot->key) {
        *slot = (struct map_slot){.key = key, .hash = hash};
        map->count++;
    }
    return &slot->value;
}

bool map_mark(struct arena *arena, struct map *map, const char *key)
{
    void **place = map_place(arena, map, key);
    bool first = !*place;
    *place = (void *)key;
    return first;
}

const char *map_intern(struct arena *arena, struct map *set, const char *text)
{
    const char *kept = map_get(set, text);
    if (!kept && text)
        map_mark(arena, set, kept = arena_strdup(arena, text));
    return kept;
}

void names_add(struct arena *arena, struct names *names, const char *name)
{
    if (names_have(names, name))
        return;
    name = arena_strdup(arena, name);
    map_mark(arena, &names->set, name);
    vec_add(arena, &names->list, name);
}

void names_add_all(struct arena *arena, struct names *names, const struct names *more)
{
    vec_each (name, &more->list)
        names_add(arena, names, *name);
}

bool names_have(const struct names *names, const char *name)
{
    return map_get(&names->set, name) != NULL;
}
