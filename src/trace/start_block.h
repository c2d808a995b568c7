/* The arguments, environment and auxiliary vector that exec leaves on a new program's stack. */
#pragma once

#include "target/proc.h"

struct start_block {
    uint64_t address;
    size_t word_size;
    const char *bytes;
    size_t size;
    size_t environment_at, auxiliary_at, end_at; /* in words */
    struct strings arguments, environment;
};

/* The strings are copied to `arena`, and the rest to `scratch`. */
bool start_block_read(struct arena *arena, struct arena *scratch, pid_t pid,
                      const struct registers *registers, struct start_block *block);
uint64_t start_block_auxiliary(const struct start_block *block, uint64_t type);
/* The string at an address within the block, or NULL. */
const char *start_block_string(const struct start_block *block, uint64_t address);
/* Adds variables for this one program: its children do not inherit what the auditor removes. */
bool start_block_extend(const struct start_block *block, pid_t pid, struct registers *registers,
                        const struct strings *variables);
