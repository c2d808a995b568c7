/* Turns a raw stack into frames that a person can read. */
#pragma once

#include "elf/debug.h"
#include "target/target.h"
#include "target/unwind.h"

struct opened_file {
    const struct loaded_file *file;
    const char *path; /* as the process knows it */
    struct debug_file debug;
    bool lines_unproved;
};

/* Keeps files open from one stack to the next. */
struct symbolizer {
    struct target *target;
    struct VEC(struct opened_file) files;
    struct {
        uint64_t address;
        const char *symbol;
    } recent[251];
};

void symbolizer_close(struct symbolizer *symbolizer);
#define AUTO_SYMBOLIZER(name) __attribute__((cleanup(symbolizer_close))) struct symbolizer name

/* The stack lasts as long as the memory. It is the one that the program would have alone: of the
 * auditor's frames it has only the first of all, since a fault there is our own. */
struct raw_stack backtrace_unwind(struct memory *memory, const struct registers *registers);
/* Without that one too, for a thread that has not faulted. */
struct raw_stack backtrace_unwind_running(struct memory *memory, const struct registers *registers);
/* Recursion is folded, and the middle of a stack that is still too long is left out. */
struct frames backtrace_describe(struct symbolizer *symbolizer, const struct raw_stack *stack);
