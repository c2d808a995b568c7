/* The GPU memory that a process has now, as the auditor keeps it. The table is in the process's own
 * memory, since it is large, and is read only when the process faults. */
#pragma once

#include "model/cuda_state.h"

enum { CUDA_ALLOCATIONS = 1 << 16, CUDA_ALLOCATION_STACKS = 256 };

struct cuda_allocation_record {
    uint64_t address, size; /* the place is free if the address is 0 */
    uint64_t call;          /* the address of a struct cuda_state_call */
    uint64_t stack;         /* its index plus one, or 0 if there is no copy */
};

struct cuda_allocations {
    struct cuda_allocation_record records[CUDA_ALLOCATIONS];
    uint8_t stack_is_taken[CUDA_ALLOCATION_STACKS];
    struct cuda_state_stack stacks[CUDA_ALLOCATION_STACKS];
};
