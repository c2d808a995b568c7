/* The signal behind a core, and the thread as that found it. */
#pragma once

#include "target/backtrace.h"
#include "target/core/core.h"

/* Sets the process's fault and its ending, which stays unseen for a core of a living process.
 * Returns the thread to describe, and gives its `stack` if that had to be unwound. */
struct target_thread core_signal_examine(struct target *target, const struct core *core,
                                         struct raw_stack *stack);
