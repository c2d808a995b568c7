/* Hashes of 64 bits, which stand in for keys too many to keep: among a million, two are equal in
 * one of 30 million cases. They are no defence against keys that are made to collide. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each goes on from `hash`, which is 0 at first. */
uint64_t hash_number(uint64_t hash, uint64_t number);
uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t size);
uint64_t hash_text(uint64_t hash, const char *text);

/* From hashes to numbers other than 0. Ready for use when zeroed. */
struct hash_table {
    struct hash_slot *slots;
    size_t count, capacity;
};

/* 0 if the hash is absent. */
uint32_t hash_table_get(const struct hash_table *table, uint64_t hash);
/* Returns the number that it had before, or 0. */
uint32_t hash_table_set(struct hash_table *table, uint64_t hash, uint32_t number);
/* Leaves it empty, and ready for use. */
void hash_table_free(struct hash_table *table);
