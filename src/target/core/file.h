/* The ELF container of a core file. Only its table of segments is kept in memory. */
#pragma once

#include "arch/arch.h"
#include "base/error.h"

struct core_segment {
    uint64_t start, end;
    uint64_t offset, stored; /* where its first bytes are in the file, and how many */
    uint32_t flags;          /* PF_R and the like */
};

struct core_file {
    int fd; /* not owned */
    const char *path;
    uint64_t size, full_size; /* the second by its segments */
    int64_t time_ns;          /* when it was last written, since 1970 */
    const struct arch *arch;
    bool by_debugger;                              /* gcore wrote it, and not the kernel */
    struct VEC(struct core_segment) memory, notes; /* the first by address, without overlaps */
};

/* `file` has its descriptor and path. */
bool core_file_load(struct arena *arena, struct core_file *file, struct error *error);
/* False unless all the bytes are there. */
bool core_file_read(const struct core_file *file, uint64_t offset, void *bytes, size_t size);
const struct core_segment *core_file_segment(const struct core_file *file, uint64_t address);
/* Likewise, for the process's memory within one segment. */
bool core_file_read_memory(const struct core_file *file, uint64_t address, void *bytes,
                           size_t size);
/* The error for a core that ends before anything of use. */
bool core_file_refuse_truncated(const struct core_file *file, struct error *error);

/* A number of `size` bytes, at most 8. */
uint64_t core_number(const unsigned char *bytes, size_t size);
