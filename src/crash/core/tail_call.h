/* The running constructor, where it has left no frame. */
#pragma once

#include "target/target.h"

/* Sets the process's culprit and stage, if just one constructor jumps to the function that seems to
 * have been called in its place. */
void core_tail_call_find(struct target *target, pid_t thread, const struct registers *registers);
