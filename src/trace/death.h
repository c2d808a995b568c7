/* Puts together the backtrace, the fault and the constructor that was running. */
#pragma once

#include "trace/examination.h"

/* Fills in the fault, as far as that takes no look at the process's memory. */
struct fault death_signal(struct arena *arena, const struct tracer *tracer,
                          const struct process *receiver, const siginfo_t *info);
void death_describe_signal(struct arena *arena, const struct tracer *tracer,
                           struct process *process, const siginfo_t *info);
/* A worker's step, for an examination whose threads start with the process's first. */
void death_examine(struct arena *arena, void *state);
