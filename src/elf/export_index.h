/* One object's exported symbols, by name or by number. Versions are passed over. */
#pragma once

#include "elf/dynamic.h"

struct export_index {
    const struct linkage *linkage;
    size_t count, capacity;
    uint32_t *slots;
};

struct export_index export_index_open(struct arena *arena, const struct dynamic *dynamic);
/* The name of the symbol with this number below `count`, or NULL if that is no export. */
const char *export_index_at(const struct export_index *index, size_t number, GElf_Sym *symbol);
bool export_index_find(struct arena *arena, struct export_index *index, const char *name,
                       GElf_Sym *symbol);
