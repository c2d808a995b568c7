/* Reads from a crashed process what the rules need beyond its backtrace. */
#pragma once

#include "target/target.h"

/* The process has its fault, backtrace, objects and culprit by now. `registers` are those of
 * `thread` at the fault. Fills in `process->crash`. */
void crash_examine(struct target *target, pid_t thread, const struct registers *registers);
