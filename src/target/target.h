/* A crashed process with its objects' files at hand. Each is read when it is first asked for. */
#pragma once

#include "arch/instruction.h"
#include "elf/export_index.h"
#include "elf/symbols.h"
#include "target/memory.h"

/* A word that the loader fills in with a symbol's address, or a variable that it copies. */
struct slot {
    uint64_t address;
    const char *symbol;
    bool is_copy;
};
struct slots VEC(struct slot);

struct module {
    const struct object *object;
    const char *stem;
    bool is_program, is_libc, is_runtime; /* the runtime is libc and that of C++ */
    bool opened, has_slots;
    /* These need module_open. */
    struct binary binary;
    struct dynamic dynamic;
    struct export_index exports;
    struct extent whole, writable, zeroed;
    struct strings needed;
    /* These are private. */
    struct slots slots;
    struct extents functions;
};

struct target {
    struct arena *arena;   /* for evidence */
    struct arena *scratch; /* lasts as long as the target */
    struct memory *memory;
    struct process *process;
    const struct registers *registers;
    pid_t thread;
    struct VEC(struct module) modules;       /* in load order */
    struct VEC(const struct frame *) frames; /* without the inlined ones */
};

/* Takes a target whose first six fields are set. */
void target_open(struct target *target);
void target_close(struct target *target);

/* The object that holds an address, opened; or NULL. */
struct module *target_module(struct target *target, uint64_t address);
/* That of a frame, or NULL past the last. */
struct module *target_frame_module(struct target *target, size_t frame);
bool target_is_on_stack(struct target *target, const struct module *module);
/* Whether a frame's function has one of these names, which end with NULL. */
bool target_has_function(const struct target *target, const char *const *names);
/* Whether this is the storage of a global variable. */
bool target_is_global(struct target *target, uint64_t address);
/* The first object to export a name, or NULL. */
struct module *target_exporter(struct target *target, const char *name, GElf_Sym *symbol);
/* Where the function of a frame begins, or 0. */
uint64_t target_function_start(struct target *target, size_t frame);
/* If a frame is in the cold part of a function, where the rest of that begins; else 0. */
uint64_t target_hot_start(struct target *target, size_t frame);
/* `bytes` has room for the longest instruction. */
struct code target_code(struct target *target, uint64_t address, unsigned char *bytes);
bool target_decode(struct target *target, uint64_t address, struct instruction *instruction);

struct module *module_open(struct target *target, struct module *module);
bool module_exports(struct target *target, struct module *module, const char *name,
                    GElf_Sym *symbol);
/* Whether `library` is among the module's own DT_NEEDED. */
bool module_needs(struct target *target, struct module *module, const struct module *library);
const struct slots *module_slots(struct target *target, struct module *module);
const struct slot *module_slot(struct target *target, struct module *module, uint64_t address);
/* The name and place of the variable that holds an address; NULL if no symbol says. */
const char *module_variable(const struct module *module, uint64_t address, struct extent *extent);

static inline bool extent_holds(struct extent extent, uint64_t address)
{
    return address >= extent.start && address < extent.end;
}
