/* An open ELF file of either class. Nothing in it is trusted: every read is checked. */
#pragma once

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

#include "arch/arch.h"
#include "base/root.h"
#include "elf/excerpt.h"

/* Pointers into the file last until it is closed. */
struct binary {
    Elf *elf;
    const struct root *root; /* under which the files that it names are found */
    GElf_Ehdr header;
    const unsigned char *bytes; /* of the file or its excerpt, to which sh_offset refers */
    size_t size, segment_count;
    uint64_t file_size;
    struct excerpt excerpt;
    size_t word_size;
    const struct arch *arch; /* NULL for a CPU that cudiag does not know */
};

/* `path` may be NULL, and is spelled as under `root`. Holds no descriptor afterwards. */
bool binary_open(struct binary *binary, const char *path, const struct root *root);
void binary_close(struct binary *binary);
#define AUTO_BINARY(name) __attribute__((cleanup(binary_close))) struct binary name = {0}

bool binary_segment(const struct binary *binary, uint32_t type, GElf_Phdr *segment);
Elf_Scn *binary_section(const struct binary *binary, const char *name, GElf_Shdr *header);
const char *binary_interpreter(const struct binary *binary);
/* Among its constants. */
bool binary_holds_text(const struct binary *binary, const char *text);

/* The file's bytes at a link-time address, and how many follow; NULL if it maps none there. */
const unsigned char *binary_bytes_at(const struct binary *binary, uint64_t address, size_t *size);
/* A table at a link-time address, for gelf_get*. It ends after `size` bytes, or with
 * its segment. */
Elf_Data *binary_table_at(const struct binary *binary, uint64_t address, size_t size,
                          Elf_Type type);
