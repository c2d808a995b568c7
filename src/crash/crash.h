/* Reads from a crashed process what the rules need beyond its backtrace. */
#pragma once

#include <signal.h>

#include "target/target.h"

/* Adds to `process->fault` the address that a signal names, and what lies there. */
void crash_describe_address(struct target *target, const siginfo_t *info);
/* The process has its fault, backtrace, objects and culprit by now. `registers` are those of
 * `thread` at the fault. Fills in `process->crash`. */
void crash_examine(struct target *target, pid_t thread, const struct registers *registers);
/* The little of that which can explain a failing exit. */
void crash_examine_exit(struct target *target, pid_t thread, const struct registers *registers);
/* Only the part that sets `calls`, for any stack of the target. */
void crash_name_calls(struct target *target, struct frames *frames);
/* For another description of the same stack. What was learnt of its frames is kept. */
void crash_replace_backtrace(struct process *process, struct frames frames);
