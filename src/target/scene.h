/* A crashed process with its objects' files at hand. Each is read when it is first asked for. */
#pragma once

#include "arch/instruction.h"
#include "elf/export_index.h"
#include "elf/symbols.h"
#include "target/space.h"

/* A word that the loader fills in with a symbol's address, or a variable that it copies. */
struct slot {
    uint64_t address;
    const char *symbol;
    bool is_copy;
};
struct slots VEC(struct slot);

struct resident {
    const struct object *object;
    const char *stem;
    bool is_program, is_libc, is_runtime; /* the runtime is libc and that of C++ */
    bool opened, has_slots;
    /* These need resident_open. */
    struct binary binary;
    struct dynamic dynamic;
    struct export_index exports;
    struct extent whole, writable, zeroed;
    struct strings needed;
    /* These are private. */
    struct slots slots;
    struct extents functions;
};

struct scene {
    struct arena *arena;   /* for evidence */
    struct arena *scratch; /* lasts as long as the scene */
    struct space *space;
    struct process *process;
    const struct registers *registers;
    pid_t thread;
    struct VEC(struct resident) residents;   /* in load order */
    struct VEC(const struct frame *) frames; /* without the inlined ones */
};

/* Takes a scene whose first six fields are set. */
void scene_open(struct scene *scene);
void scene_close(struct scene *scene);

/* The object that holds an address, opened; or NULL. */
struct resident *scene_resident(struct scene *scene, uint64_t address);
/* That of a frame, or NULL past the last. */
struct resident *scene_frame_resident(struct scene *scene, size_t frame);
bool scene_is_on_stack(struct scene *scene, const struct resident *resident);
/* Whether a frame's function has one of these names, which end with NULL. */
bool scene_has_function(const struct scene *scene, const char *const *names);
/* Whether this is the storage of a global variable. */
bool scene_is_global(struct scene *scene, uint64_t address);
/* The first object to export a name, or NULL. */
struct resident *scene_exporter(struct scene *scene, const char *name, GElf_Sym *symbol);
/* Where the function of a frame begins, or 0. */
uint64_t scene_function_start(struct scene *scene, size_t frame);
/* If a frame is in the cold part of a function, where the rest of that begins; else 0. */
uint64_t scene_hot_start(struct scene *scene, size_t frame);
/* `bytes` has room for the longest instruction. */
struct code scene_code(struct scene *scene, uint64_t address, unsigned char *bytes);
bool scene_decode(struct scene *scene, uint64_t address, struct instruction *instruction);

struct resident *resident_open(struct scene *scene, struct resident *resident);
bool resident_exports(struct scene *scene, struct resident *resident, const char *name,
                      GElf_Sym *symbol);
/* Whether `library` is among the resident's own DT_NEEDED. */
bool resident_needs(struct scene *scene, struct resident *resident, const struct resident *library);
const struct slots *resident_slots(struct scene *scene, struct resident *resident);
const struct slot *resident_slot(struct scene *scene, struct resident *resident, uint64_t address);
/* The name and place of the variable that holds an address; NULL if no symbol says. */
const char *resident_variable(const struct resident *resident, uint64_t address,
                              struct extent *extent);

static inline bool extent_holds(struct extent extent, uint64_t address)
{
    return address >= extent.start && address < extent.end;
}
