/* The arguments, environment and auxiliary vector that exec leaves on a new program's stack. */
#pragma once

#include "target/live/proc.h"

struct initial_stack {
    int memory; /* the process's, from proc_open_memory; not owned */
    uint64_t address;
    size_t word_size;
    const char *bytes;
    size_t size;
    size_t environment_at, auxiliary_at, end_at; /* in words */
    struct strings arguments, environment;
};

/* The strings are copied to `arena`, and the rest to `scratch`. */
bool initial_stack_read(struct arena *arena, struct arena *scratch, int memory,
                        const struct registers *registers, struct initial_stack *block);
uint64_t initial_stack_auxiliary(const struct initial_stack *block, uint64_t type);
/* The string at an address within the block, or NULL. */
const char *initial_stack_string(const struct initial_stack *block, uint64_t address);
/* Adds variables for this one program: its children do not inherit what the auditor removes. */
bool initial_stack_extend(const struct initial_stack *block, pid_t pid, struct registers *registers,
                          const struct strings *variables);
/* The address of a variable's text. */
uint64_t initial_stack_variable(const struct initial_stack *block, size_t index);
/* Keeps so many variables, and drops an even number. The auxiliary vector stays where it is. */
void initial_stack_shorten(const struct initial_stack *block, size_t kept);
