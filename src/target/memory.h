/* The address space of a stopped process. */
#pragma once

#include "model/process.h"
#include "target/proc.h"

/* A loaded ELF file, as its headers in memory describe it. */
struct loaded_file {
    const char *path;          /* as the kernel has it */
    const char *readable_path; /* another, if the file has been deleted */
    uint64_t start, bias;
    uint64_t unwind_index, dynamic; /* addresses, or 0 */
};

struct mapping {
    uint64_t start, end, offset, inode;
    char permissions[5];
    const char *name;
    bool examined;
    const struct loaded_file *file;
};

struct frozen_range {
    uint64_t start;
    size_t size;
    const char *bytes;
};

enum { MEMORY_PAGE = ARCH_SMALLEST_PAGE, MEMORY_CACHED_PAGES = 64 };

struct memory {
    struct arena arena; /* what lasts as long as the space is open */
    pid_t thread;
    int fd;
    const struct arch *arch;
    size_t word_size;
    uint64_t loader_start;
    struct VEC(struct mapping) mappings;
    struct cached_page *pages[MEMORY_CACHED_PAGES];
    struct VEC(struct frozen_range) frozen;
};

bool memory_open(struct memory *memory, pid_t thread, const struct arch *arch);
void memory_close(struct memory *memory);
#define AUTO_MEMORY(name) __attribute__((cleanup(memory_close))) struct memory name = {0}

/* Copies memory now, up to the end of its mapping, for reads after the process has gone on. */
void memory_freeze(struct memory *memory, uint64_t address, size_t size);
/* Returns how many bytes could be read. */
size_t memory_read(struct memory *memory, uint64_t address, void *bytes, size_t size);
/* 0 if it cannot be read. */
uint64_t memory_word(struct memory *memory, uint64_t address);
/* At most `limit` bytes of it, or NULL. */
const char *memory_string(struct arena *arena, struct memory *memory, uint64_t address,
                          size_t limit);

struct mapping *memory_mapping(const struct memory *memory, uint64_t address);
const struct loaded_file *memory_file(struct memory *memory, uint64_t address);
enum memory_kind memory_kind_at(const struct memory *memory, uint64_t address);
/* The path by which the process knows that file, in `arena`. */
const char *memory_object_path(struct arena *arena, const struct loaded_file *file,
                               const struct process *process);
/* The loader's list of objects, with names as it spells them. The program's own is empty. */
struct objects memory_link_map(struct arena *arena, struct memory *memory, const char *program);
/* The kernel adds " (deleted)" to the name of such a file. */
const char *memory_without_deleted_mark(struct arena *arena, const char *name);
