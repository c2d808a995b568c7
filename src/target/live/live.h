/* A living process as the source of a target, read through /proc and ptrace. */
#pragma once

#include "target/target.h"

/* Reads the process through one of its threads: this one, or with 0 the first that lives. Sets
 * `process->root`. What is denied is left empty. */
struct target *live_open(struct arena *arena, struct process *process, pid_t thread,
                         const struct arch *arch);
/* False if the process is gone, or hides its memory from us. */
bool live_is_readable(const struct target *target);

/* Stops the threads that we trace, takes their registers and copies the top of each stack, so that
 * they can go on at once. With `lives_on`, one that a stop would harm is only looked at. */
void live_halt(struct target *target, bool lives_on);
/* Detaches from every thread. */
void live_release(struct target *target);
