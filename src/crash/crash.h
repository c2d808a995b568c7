/* Reads from a crashed process what the rules need beyond its backtrace. */
#pragma once

#include "target/memory.h"

/* The process has its fault, backtrace, objects and culprit by now. `registers` are those of
 * `thread` at the fault. Fills in `process->crash`. */
void crash_examine(struct arena *arena, struct memory *memory, struct process *process,
                   const struct registers *registers, pid_t thread);
