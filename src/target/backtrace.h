/* Turns a raw stack into frames that a person can read. */
#pragma once

#include "elf/debug.h"
#include "target/unwind.h"

struct opened_file {
    const struct loaded_file *file;
    const char *path; /* as the process knows it */
    struct debug_file debug;
};

/* Keeps files open from one stack to the next. */
struct namer {
    struct arena *arena; /* for the frames */
    struct space *space;
    const struct process *process;
    struct VEC(struct opened_file) files;
    struct {
        uint64_t address;
        const char *symbol;
    } recent[251];
};

void namer_close(struct namer *namer);
#define AUTO_NAMER(name) __attribute__((cleanup(namer_close))) struct namer name

/* The stack lasts as long as the space. */
struct raw_stack backtrace_unwind(struct space *space, const struct registers *registers);
/* Recursion is folded, and the middle of a stack that is still too long is left out. */
struct frames backtrace_describe(struct namer *namer, const struct raw_stack *stack);
