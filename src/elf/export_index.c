/* Builds its table at the first look-up, from the hashes that the file already holds. */
#include "elf/export_index.h"

#include "base/map.h"
#include "base/text.h"
#include "elf/linkage.h"

struct export_index export_index_open(struct arena *arena, const struct dynamic *dynamic)
{
    struct linkage *linkage = arena_alloc(arena, sizeof *linkage);
    *linkage = linkage_open(dynamic);
    return (struct export_index){.linkage = linkage, .count = linkage->end - linkage->first};
}

const char *export_index_at(const struct export_index *index, size_t number, GElf_Sym *symbol)
{
    return linkage_export(index->linkage, index->linkage->first + number, symbol);
}

static void build_table(struct arena *arena, struct export_index *index)
{
    for (index->capacity = 4; index->capacity < 2 * index->count;)
        index->capacity *= 2;
    index->slots = arena_alloc(arena, index->capacity * sizeof *index->slots);
    for (size_t number = 0; number < index->count; number++) {
        size_t at = map_spread(linkage_hash(index->linkage, index->linkage->first + number),
                               index->capacity);
        while (index->slots[at])
            at = (at + 1) & (index->capacity - 1);
        index->slots[at] = number + 1;
    }
}

struct hashed_name export_index_name(const char *text)
{
    return (struct hashed_name){text, map_hash(text) | 1};
}

bool export_index_find(struct arena *arena, struct export_index *index, struct hashed_name name,
                       GElf_Sym *symbol)
{
    const struct linkage *linkage = index->linkage;
    if (!index->slots)
        build_table(arena, index);
    for (size_t at = map_spread(name.hash, index->capacity); index->slots[at];
         at = (at + 1) & (index->capacity - 1)) {
        size_t number = index->slots[at] - 1;
        if ((!linkage->hashes || linkage_hash(linkage, linkage->first + number) == name.hash) &&
            text_equal(export_index_at(index, number, symbol), name.text))
            return true;
    }
    return false;
}
