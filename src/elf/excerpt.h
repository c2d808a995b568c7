/* The parts of a large ELF file that are needed, mapped side by side. cudiag runs under the job's
 * ulimit -v, and debug information can make a file far larger than the program that it holds. */
#pragma once

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

enum excerpt_use {
    EXCERPT_LOADING, /* what the loader maps, and the symbols if they fit */
    EXCERPT_NAMING,  /* symbols, unwind tables and source lines, as far as they fit */
};

struct excerpt_part {
    uint64_t offset, size; /* in the file */
    uint64_t position;     /* in the excerpt */
};

/* It reads as an ELF file in which the sections that were left out are SHT_NOBITS. Its program
 * headers are the file's own: see excerpt_position. */
struct excerpt {
    char *bytes; /* NULL if there is none */
    size_t size;
    GElf_Ehdr header; /* the file's own */
    struct VEC(struct excerpt_part) parts;
    struct arena arena;
};

/* Whether a file of this size should not be mapped whole. */
bool excerpt_is_needed(uint64_t file_size);
/* NULL on failure. `fd` may then be closed; the result must be ended before the excerpt is. */
Elf *excerpt_open(struct excerpt *excerpt, int fd, enum excerpt_use use);
void excerpt_close(struct excerpt *excerpt);
/* Where these bytes of the file are; the excerpt's size if it lacks some of them. */
uint64_t excerpt_position(const struct excerpt *excerpt, uint64_t offset, uint64_t size);
