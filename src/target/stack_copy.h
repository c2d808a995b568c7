/* The auditor's copy of a stack as the source of a target, after its process has gone. */
#pragma once

#include "model/cuda_state.h"
#include "model/process.h"

struct frames stack_copy_unwind(struct arena *arena, struct process *process,
                                const struct cuda_state_stack *stack, const char *auditor);
