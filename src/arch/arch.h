/* What the supervisor needs to know of the CPU. One file for each family implements it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/user.h>

struct registers {
    struct user_regs_struct raw;
};

enum system_call {
    SYSTEM_CALL_OTHER,
    SYSTEM_CALL_EXIT,
    SYSTEM_CALL_EXECVE,
    SYSTEM_CALL_PRCTL,
    SYSTEM_CALL_CLONE,
    SYSTEM_CALL_CLONE3
};
enum { ARCH_DWARF_REGISTERS = 17 };

struct arch {
    int machine;             /* of the programs that the auditor can enter */
    const char *loader_name; /* the soname of their loader */
    unsigned char breakpoint;
};
extern const struct arch arch;

/* 4 in a 32-bit program. */
size_t arch_word_size(const struct registers *registers);
uint64_t arch_pc(const struct registers *registers);
uint64_t arch_sp(const struct registers *registers);
uint64_t arch_thread_pointer(const struct registers *registers);
void arch_set_pc(struct registers *registers, uint64_t pc);
void arch_set_sp(struct registers *registers, uint64_t sp);
/* Returns how many there are. The last is the pc. */
size_t arch_dwarf_registers(const struct registers *registers, uint64_t *values);

/* The call that the thread is in. */
enum system_call arch_system_call(const struct registers *registers);
/* Its name if it can block, and NULL outside a call. */
const char *arch_system_call_name(const struct registers *registers);
uint64_t arch_system_call_argument(const struct registers *registers, int index);
/* Registers as far as /proc/PID/syscall shows them: the call, its arguments, the stack pointer and
 * the pc. */
struct registers arch_registers_in_call(size_t word_size, uint64_t number,
                                        const uint64_t arguments[4], uint64_t sp, uint64_t pc);
/* Whether stopping the thread could make its call return with part of the data. */
bool arch_is_in_transfer(const struct registers *registers);
/* The signal that the call sends, or 0. */
int arch_signal_being_sent(const struct registers *registers);
bool arch_at_system_call_entry(const struct registers *registers);
/* At a call's entry: make this call instead. */
void arch_replace_system_call(struct registers *registers, enum system_call call,
                              const uint64_t arguments[3]);
/* Given the registers of a call's entry: run that instruction again. */
void arch_repeat_system_call(struct registers *registers);
/* If a call has just failed with EINTR: restart it, unless a handler runs. */
bool arch_restart_interrupted_call(struct registers *registers);

bool arch_is_irelative(int machine, uint32_t relocation_type);
bool arch_is_jump_slot(int machine, uint32_t relocation_type);

/* Machine code at its link-time address. */
struct code {
    const unsigned char *bytes;
    size_t size;
    uint64_t address;
};

/* Whether `code` seems to hold a direct jump into [start, end). */
bool arch_jumps_into(const struct code *code, uint64_t start, uint64_t end);
/* Reads main's address out of the start file's code. If `*indirect`, it is that of a pointer. */
bool arch_find_main(const struct code *entry, size_t word_size, uint64_t *address, bool *indirect);
