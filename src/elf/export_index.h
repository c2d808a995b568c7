/* One object's exported symbols, by name or by number. Versions are passed over. */
#pragma once

#include "elf/dynamic.h"

struct export_index {
    const struct linkage *linkage;
    size_t count, capacity;
    uint32_t *slots;
};

/* C++'s names are long, and one is looked for in many objects. */
struct hashed_name {
    const char *text;
    uint32_t hash;
};

struct hashed_name export_index_name(const char *text);
struct export_index export_index_open(struct arena *arena, const struct dynamic *dynamic);
/* The name of the symbol with this number below `count`, or NULL if that is no export. */
const char *export_index_at(const struct export_index *index, size_t number, GElf_Sym *symbol);
bool export_index_find(struct arena *arena, struct export_index *index, struct hashed_name name,
                       GElf_Sym *symbol);
