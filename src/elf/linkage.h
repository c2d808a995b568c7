/* What an object offers to the loader's symbol lookup, and what its relocations ask of it. */
#pragma once

#include "elf/dynamic.h"

enum { VERSION_HIDDEN = 0x8000 };

struct linkage {
    const struct dynamic *dynamic;
    size_t first, end;           /* the symbols that a lookup can reach */
    const unsigned char *hashes; /* the GNU hash of each of them, or NULL */
    const unsigned char *buckets, *versions;
    size_t bucket_count, version_count;
};

struct linkage linkage_open(const struct dynamic *dynamic);
/* The GNU hash of a symbol from `first` to `end`, with the lowest bit set. */
uint32_t linkage_hash(const struct linkage *linkage, size_t index);
/* With a GNU hash table: the first symbol that may have this hash, or `end`. Then the next. */
size_t linkage_chain_start(const struct linkage *linkage, uint32_t hash);
size_t linkage_chain_next(const struct linkage *linkage, size_t index);
/* The symbol's entry in DT_VERSYM. */
unsigned linkage_version(const struct linkage *linkage, size_t index);
/* The symbol's name if the loader would bind to it, else NULL. */
const char *linkage_export(const struct linkage *linkage, size_t index, GElf_Sym *symbol);

struct dynamic_relocation {
    uint32_t type, symbol;
    bool in_plt;
};

/* Starts zeroed but for `dynamic`. */
struct relocations {
    const struct dynamic *dynamic;
    const unsigned char *next;
    size_t left, entry_size, table;
};

/* Leaves out the leading relative ones, which name no symbol. */
bool relocations_next(struct relocations *walk, struct dynamic_relocation *relocation);

enum own_symbol { OWN_UNKNOWN, OWN_ABSENT, OWN_DEFINED };
/* Looks in .symtab, which also has what was not exported. OWN_UNKNOWN if it was stripped. */
enum own_symbol linkage_own_symbol(const struct binary *binary, const char *name);
/* The largest data symbol, or NULL. */
const char *linkage_largest_data(const struct binary *binary, uint64_t *size);
