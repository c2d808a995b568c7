/* To the kernel, GPU memory is one more mapping with no access, so only the auditor can tell. */
#include "gpu/allocation.h"

#include <stddef.h>

#include "model/cuda_allocations.h"

static const struct cuda_state_stack *read_stack(struct target *target, uint64_t table,
                                                 uint64_t number)
{
    if (!number || number > CUDA_ALLOCATION_STACKS)
        return NULL;
    struct cuda_state_stack *stack = arena_alloc(target->arena, sizeof *stack);
    uint64_t address =
        table + offsetof(struct cuda_allocations, stacks) + (number - 1) * sizeof *stack;
    return memory_read(target->memory, address, stack, sizeof *stack) == sizeof *stack ? stack
                                                                                       : NULL;
}

static void describe(struct target *target, uint64_t table,
                     const struct cuda_allocation_record *record)
{
    const char *call =
        memory_string(target->arena, target->memory, record->call, sizeof(struct cuda_state_call));
    if (call && *call)
        target->process->cuda.memory.at_fault = (struct cuda_allocation){
            .address = record->address,
            .size = (int64_t)record->size,
            .call = {.name = call, .raw.stack = read_stack(target, table, record->stack)}};
}

void gpu_allocation_find(struct target *target, uint64_t table)
{
    if (!table)
        return;
    size_t size = CUDA_ALLOCATIONS * sizeof(struct cuda_allocation_record);
    struct cuda_allocation_record *records = arena_alloc(target->scratch, size);
    size = memory_read(target->memory, table + offsetof(struct cuda_allocations, records), records,
                       size);
    for (size_t i = 0; i < size / sizeof *records; i++)
        if (records[i].address &&
            target->process->fault.address - records[i].address < records[i].size)
            describe(target, table, &records[i]);
}
