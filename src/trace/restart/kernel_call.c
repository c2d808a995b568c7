/* The memory read here has just been read by the kernel for the same call, so it is resident. */
#include "trace/restart/kernel_call.h"

#include <string.h>
#include <sys/uio.h>

enum { MOST_BYTES = 512, STACK_ALIGNMENT = 16 };

size_t kernel_call_word(const struct kernel_call *call)
{
    return (size_t)arch_of(&call->registers)->bits / 8;
}

union sized_numbers {
    uint32_t narrow[MOST_BYTES / sizeof(uint32_t)];
    uint64_t wide[MOST_BYTES / sizeof(uint64_t)];
};

bool kernel_call_load(const struct kernel_call *call, uint64_t address, size_t size,
                      uint64_t *numbers, size_t count)
{
    union sized_numbers copy;
    struct iovec ours = {&copy, size * count}, theirs = {(void *)address, size * count};
    if (ours.iov_len > sizeof copy ||
        process_vm_readv(call->thread, &ours, 1, &theirs, 1, 0) != (ssize_t)ours.iov_len)
        return false;
    for (size_t i = 0; i < count; i++)
        numbers[i] = size == sizeof(uint32_t) ? copy.narrow[i] : copy.wide[i];
    return true;
}

bool kernel_call_store(const struct kernel_call *call, uint64_t address, size_t size,
                       const uint64_t *numbers, size_t count)
{
    union sized_numbers copy;
    struct iovec ours = {&copy, size * count}, theirs = {(void *)address, size * count};
    if (ours.iov_len > sizeof copy)
        return false;
    for (size_t i = 0; i < count; i++)
        if (size == sizeof(uint32_t))
            copy.narrow[i] = (uint32_t)numbers[i];
        else
            copy.wide[i] = numbers[i];
    return process_vm_writev(call->thread, &ours, 1, &theirs, 1, 0) == (ssize_t)ours.iov_len;
}

uint64_t kernel_call_push(struct kernel_call *call, size_t size, const uint64_t *numbers,
                          size_t count)
{
    call->stack_floor = (call->stack_floor - size * count) & -(uint64_t)STACK_ALIGNMENT;
    return kernel_call_store(call, call->stack_floor, size, numbers, count) ? call->stack_floor : 0;
}

bool kernel_call_read(pid_t thread, const struct registers *registers, struct kernel_call *call)
{
    if (!arch_is_in_system_call(registers))
        return false;
    const struct multiplexed_call *multiplexed = arch_multiplexed_call(registers);
    *call = (struct kernel_call){.thread = thread,
                                 .registers = *registers,
                                 .name = arch_kernel_call_name(registers),
                                 .result = arch_system_call_result(registers),
                                 .stack_floor = arch_sp(registers) - arch_of(registers)->red_zone};
    if (multiplexed && multiplexed->in_memory)
        return kernel_call_load(call, arch_system_call_argument(registers, 1),
                                kernel_call_word(call), call->arguments, multiplexed->count);
    for (int i = 0; i < (multiplexed ? multiplexed->count : ARCH_CALL_ARGUMENTS); i++)
        call->arguments[i] =
            arch_system_call_argument(registers, multiplexed ? multiplexed->places[i] : i);
    return true;
}

bool kernel_call_return(const struct kernel_call *call)
{
    struct registers registers = call->registers;
    arch_set_system_call_result(&registers, call->result);
    return registers_set(call->thread, &registers);
}

static bool set_arguments(struct kernel_call *call, struct registers registers)
{
    struct kernel_call made;
    const struct multiplexed_call *multiplexed = arch_multiplexed_call(&call->registers);
    if (!multiplexed || !multiplexed->in_memory) {
        for (int i = 0; i < (multiplexed ? multiplexed->count : ARCH_CALL_ARGUMENTS); i++)
            arch_set_system_call_argument(&registers, multiplexed ? multiplexed->places[i] : i,
                                          call->arguments[i]);
    } else if (!kernel_call_read(call->thread, &call->registers, &made) ||
               memcmp(made.arguments, call->arguments, sizeof made.arguments) != 0) {
        uint64_t copy =
            kernel_call_push(call, kernel_call_word(call), call->arguments, multiplexed->count);
        if (!copy)
            return false;
        arch_set_system_call_argument(&registers, 1, copy);
    }
    return registers_set(call->thread, &registers);
}

bool kernel_call_change(struct kernel_call *call)
{
    return set_arguments(call, call->registers);
}

bool kernel_call_repeat(struct kernel_call *call)
{
    struct registers registers = call->registers;
    arch_repeat_system_call(&registers);
    return set_arguments(call, registers);
}
