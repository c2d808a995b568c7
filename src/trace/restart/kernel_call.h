/* A stopped thread's system call, with its arguments as the manual lists them. */
#pragma once

#include "arch/registers.h"

struct kernel_call {
    pid_t thread;
    struct registers registers;
    const char *name; /* NULL if the CPU's table lacks it */
    uint64_t arguments[ARCH_CALL_ARGUMENTS];
    int64_t result;
    uint64_t stack_floor; /* the lowest address in use on the thread's stack */
    uint64_t goes_on_at;  /* of the rest of a transfer: a count that does not end it, or 0 */
};

/* False outside a call, and if its arguments cannot be read. */
bool kernel_call_read(pid_t thread, const struct registers *registers, struct kernel_call *call);
/* Sets the thread's registers so that it returns from the call with `result`. */
bool kernel_call_return(const struct kernel_call *call);
/* Sets them so that it makes the call again, with `arguments`. */
bool kernel_call_repeat(struct kernel_call *call);
/* At the call's entry: it runs with `arguments`. */
bool kernel_call_change(struct kernel_call *call);

/* The size of a pointer or a long in the thread's program. */
size_t kernel_call_word(const struct kernel_call *call);
/* These copy `count` unsigned numbers, each of `size` bytes in the thread's memory. */
bool kernel_call_load(const struct kernel_call *call, uint64_t address, size_t size,
                      uint64_t *numbers, size_t count);
bool kernel_call_store(const struct kernel_call *call, uint64_t address, size_t size,
                       const uint64_t *numbers, size_t count);
/* Stores them below the red zone, and gives their address or 0. Keep them few: a coroutine's stack
 * has little to spare. */
uint64_t kernel_call_push(struct kernel_call *call, size_t size, const uint64_t *numbers,
                          size_t count);
