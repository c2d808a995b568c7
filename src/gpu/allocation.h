/* Whether a faulting address is in the GPU's memory. */
#pragma once

#include "target/target.h"

/* Fills in `cuda.memory.at_fault`. `table` is the address of the auditor's, or 0. */
void gpu_allocation_find(struct target *target, uint64_t table);
