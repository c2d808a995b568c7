/* Where a target comes from: a live process, a core file, a copy of a stack. A source calls
 * target_create with these callbacks, and then adds the mappings to the target's memory in the
 * order of their addresses. Nothing else in src/target or src/crash knows which source it reads. */
#pragma once

#include <sys/types.h>

#include "arch/registers.h"
#include "model/snapshot.h"

enum { MEMORY_PAGE = ARCH_SMALLEST_PAGE };

/* As a path to a mapped file: none that could be opened is known to be the same. */
#define NO_FILE ""

struct mapping {
    uint64_t start, end, offset;
    uint64_t device, inode; /* inode: 0 without a file, else any number that tells files apart */
    char permissions[5];    /* "r-xp" */
    const char *name;       /* as in proc(5): a path, "[stack]", "[vdso]" or "" */
    /* These are memory.c's. */
    bool examined;
    const struct loaded_file *file;
};

struct target_thread {
    pid_t id;
    const char *name;
    enum activity activity;
    int64_t cpu_ns;
    bool has_registers;
    struct registers registers;
};
struct target_threads VEC(struct target_thread);

/* Each callback gets the context that was given to target_create. All but the first may be NULL. */
struct target_source {
    /* Fills in MEMORY_PAGE bytes. If it fails for a file's read-only page, the file is read. */
    bool (*read_page)(void *context, uint64_t address, char *bytes);
    /* The process's first thread comes first. */
    struct target_threads (*list_threads)(void *context, struct arena *arena);
    /* A path to a mapped file that its name does not lead to within the root, or NO_FILE; else
     * NULL. */
    const char *(*find_file)(void *context, struct arena *arena, const struct mapping *mapping);
};
