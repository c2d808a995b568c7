/* The table has open addressing. It is not in an arena, which would keep each smaller one. */
#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

/* At most four fifths full, it just holds a power of two, which the size of a job often is. */
enum { FIRST_CAPACITY = 40 };

struct __attribute__((packed, aligned(4))) hash_slot {
    uint64_t hash;
    uint32_t number;
};

/* Both halves of the product, so that each bit reaches all others. */
uint64_t hash_number(uint64_t hash, uint64_t number)
{
    __uint128_t product =
        (__uint128_t)(hash ^ number ^ UINT64_C(0xa0761d6478bd642f)) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t size)
{
    uint64_t word;
    hash = hash_number(hash, size);
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = hash_number(hash, word);
    }
    for (word = 0; size; size--)
        word = word << 8 | (unsigned char)*bytes++;
    return hash_number(hash, word);
}

uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text));
}

static struct hash_slot *find(const struct hash_table *table, uint64_t hash)
{
    size_t i = (__uint128_t)hash * table->capacity >> 64;
    while (table->slots[i].number && table->slots[i].hash != hash)
        i = i + 1 < table->capacity ? i + 1 : 0;
    return &table->slots[i];
}

static void grow(struct hash_table *table)
{
    struct hash_table old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    table->slots = must_have(calloc(table->capacity, sizeof *table->slots));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].number)
            *find(table, old.slots[i].hash) = old.slots[i];
    free(old.slots);
}

uint32_t hash_table_get(const struct hash_table *table, uint64_t hash)
{
    return table->count ? find(table, hash)->number : 0;
}

uint32_t hash_table_set(struct hash_table *table, uint64_t hash, uint32_t number)
{
    if (5 * table->count >= 4 * table->capacity)
        grow(table);
    struct hash_slot *slot = find(table, hash);
    uint32_t before = slot->number;
    table->count += !before;
    *slot = (struct hash_slot){hash, number};
    return before;
}

void hash_table_free(struct hash_table *table)
{
    free(table->slots);
    *table = (struct hash_table){0};
}
