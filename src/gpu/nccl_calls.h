/* Completes the auditor's record of NCCL calls, once a process has failed. */
#pragma once

#include "model/process.h"

/* Adds the callers of each failed call, and the node's interfaces. */
void nccl_calls_complete(struct arena *arena, struct process *process, const char *auditor);
