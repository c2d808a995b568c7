/* Samples every thread of a live process. */
#pragma once

#include "target/backtrace.h"

struct sampled_thread {
    pid_t id;
    const char *name;
    enum activity activity;
    int64_t cpu_ns;
    bool halted, resting; /* either way it has registers */
    struct registers registers;
    struct raw_stack stack;
    uint64_t busy_in;    /* if it is running: the start of its innermost function outside libc */
    size_t first_steady; /* the frames before this one change from moment to moment */
};
struct sample VEC(struct sampled_thread);

/* What /proc shows, which stopping the threads would spoil. The first thread comes first. */
struct sample stall_list_threads(struct arena *arena, pid_t pid);
/* Stops the threads that we trace, and copies the top of each stack, so that they can go on at
 * once. */
void stall_halt(struct sample *sample, struct memory *memory, bool lives_on);
void stall_release(const struct sample *sample);
/* Fills in `process->stall`. Without a halt there are no stacks, and `namer` may have no space. */
void stall_describe(struct sample *sample, struct symbolizer *symbolizer, struct process *process);
