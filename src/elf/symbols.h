/* The symbol and relocation sections of a file, and the extents of its functions. */
#pragma once

#include "base/vec.h"
#include "elf/binary.h"

/* A visitor returns true to stop; so does the walk if one did. */
bool symbols_each(const struct binary *binary,
                  bool (*visit)(const char *name, const GElf_Sym *symbol, void *context),
                  void *context);
/* A definition in .symtab or .dynsym. `address` may be NULL. */
bool symbols_find(const struct binary *binary, const char *name, uint64_t *address);

struct relocation {
    uint32_t type;
    uint64_t offset, addend;
    const char *symbol; /* NULL if it names none */
};
bool relocations_each(const struct binary *binary,
                      bool (*visit)(const struct relocation *relocation, void *context),
                      void *context);

struct extent {
    uint64_t start, end;
};
struct extents VEC(struct extent);

/* Sorted. They come from the unwind tables too, so a stripped file has them. */
struct extents functions_of(struct arena *arena, const struct binary *binary);
const struct extent *function_at(const struct extents *functions, uint64_t address);
/* The link-time address of main, in a stripped program too. */
bool function_main(const struct binary *binary, uint64_t *address);
