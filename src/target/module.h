/* One loaded object of a target, with its file at hand. That is read when it is first asked for. */
#pragma once

#include "elf/export_index.h"
#include "elf/symbols.h"
#include "model/process.h"

/* A word that the loader fills in with a symbol's address, or a variable that it copies. */
struct slot {
    uint64_t address;
    const char *symbol;
    bool is_copy;
};
struct slots VEC(struct slot);

struct module_pointers VEC(struct module *);

struct module {
    const struct object *object;
    struct arena *arena;
    const char *readable_path, *stem;
    bool is_program, is_libc, is_blas, is_runtime; /* the runtime is libc and that of C++ */
    bool opened, has_slots, has_libraries;
    /* These need module_open. */
    struct binary binary;
    struct dynamic dynamic;
    struct export_index exports;
    struct extent whole, writable, zeroed;
    struct strings needed;
    struct module_pointers libraries; /* those that it needs, once has_libraries is set */
    /* These are private. */
    struct slots slots;
    struct extents functions;
};

struct module *module_open(struct module *module);
bool module_exports(struct module *module, const char *name, GElf_Sym *symbol);
bool module_exports_hashed(struct module *module, struct hashed_name name, GElf_Sym *symbol);
/* Whether `library` is among the module's own DT_NEEDED. */
bool module_needs(struct module *module, const struct module *library);
const struct slots *module_slots(struct module *module);
const struct slot *module_slot(struct module *module, uint64_t address);
/* At their addresses in the file, without the bias. */
const struct extents *module_functions(struct module *module);
/* The function that holds an address; empty if there is none. */
struct extent module_function(struct module *module, uint64_t address);
/* The name and place of the variable that holds an address; NULL if no symbol says. */
const char *module_variable(const struct module *module, uint64_t address, struct extent *extent);

static inline bool extent_holds(struct extent extent, uint64_t address)
{
    return address >= extent.start && address < extent.end;
}
