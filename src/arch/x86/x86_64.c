/* x86-64, and the 32-bit programs that it runs. ptrace gives both the 64-bit registers. */
#include "arch/arch.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "base/vec.h"

enum { CODE_SEGMENT_32 = 0x23, SYSTEM_CALL_SIZE = 2, ERESTARTNOHAND = 514 };

const struct arch arch = {EM_X86_64, "ld-linux-x86-64.so.2", 0xcc};

size_t arch_word_size(const struct registers *registers)
{
    return registers->raw.cs == CODE_SEGMENT_32 ? 4 : 8;
}

static bool is_32(const struct registers *registers)
{
    return arch_word_size(registers) == 4;
}

uint64_t arch_pc(const struct registers *registers)
{
    return registers->raw.rip;
}

uint64_t arch_sp(const struct registers *registers)
{
    return registers->raw.rsp;
}

uint64_t arch_thread_pointer(const struct registers *registers)
{
    return registers->raw.fs_base;
}

void arch_set_pc(struct registers *registers, uint64_t pc)
{
    registers->raw.rip = pc;
}

void arch_set_sp(struct registers *registers, uint64_t sp)
{
    registers->raw.rsp = sp;
}

size_t arch_dwarf_registers(const struct registers *registers, uint64_t *values)
{
    const struct user_regs_struct *r = &registers->raw;
    const uint64_t narrow[] = {r->rax, r->rcx, r->rdx, r->rbx, r->rsp,
                               r->rbp, r->rsi, r->rdi, r->rip};
    const uint64_t wide[] = {r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi, r->rbp, r->rsp, r->r8,
                             r->r9,  r->r10, r->r11, r->r12, r->r13, r->r14, r->r15, r->rip};
    size_t count = is_32(registers) ? COUNT_OF(narrow) : COUNT_OF(wide);
    memcpy(values, is_32(registers) ? narrow : wide, count * sizeof *values);
    return count;
}

struct numbers {
    int wide, narrow;
};

static const struct numbers call_numbers[] = {
    [SYSTEM_CALL_EXIT] = {SYS_exit_group, 252}, [SYSTEM_CALL_EXECVE] = {SYS_execve, 11},
    [SYSTEM_CALL_PRCTL] = {SYS_prctl, 172},     [SYSTEM_CALL_CLONE] = {SYS_clone, 120},
    [SYSTEM_CALL_CLONE3] = {435, 435},
};

static int number_for(const struct registers *registers, struct numbers numbers)
{
    return is_32(registers) ? numbers.narrow : numbers.wide;
}

static bool is_in(const struct registers *registers, struct numbers numbers)
{
    return (int)registers->raw.orig_rax == number_for(registers, numbers);
}

enum system_call arch_system_call(const struct registers *registers)
{
    for (size_t call = SYSTEM_CALL_EXIT; call < COUNT_OF(call_numbers); call++)
        if (is_in(registers, call_numbers[call]))
            return call;
    return SYSTEM_CALL_OTHER;
}

const char *arch_system_call_name(const struct registers *registers)
{
#define CALL(name, narrow)                                                                         \
    {                                                                                              \
#name,                                                                                     \
        {                                                                                          \
            SYS_##name, narrow                                                                     \
        }                                                                                          \
    }
    static const struct {
        const char *name;
        struct numbers numbers;
    } calls[] = {
        CALL(futex, 240),
        CALL(read, 3),
        CALL(write, 4),
        CALL(open, 5),
        CALL(openat, 295),
        CALL(poll, 168),
        CALL(ppoll, 309),
        CALL(select, 142),
        CALL(pselect6, 308),
        CALL(epoll_wait, 256),
        CALL(epoll_pwait, 319),
        CALL(nanosleep, 162),
        CALL(clock_nanosleep, 267),
        CALL(pause, 29),
        CALL(rt_sigsuspend, 179),
        CALL(rt_sigtimedwait, 177),
        CALL(wait4, 114),
        CALL(waitid, 284),
        CALL(ioctl, 54),
        CALL(flock, 143),
        CALL(fcntl, 221),
        CALL(connect, 362),
        CALL(accept, -2),
        CALL(accept4, 364),
        CALL(recvfrom, 371),
        CALL(recvmsg, 372),
        CALL(sched_yield, 158),
        CALL(restart_syscall, 0),
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (is_in(registers, calls[i].numbers))
            return calls[i].name;
    return (int)registers->raw.orig_rax < 0 ? NULL : "a system call";
}

uint64_t arch_system_call_argument(const struct registers *registers, int index)
{
    const struct user_regs_struct *r = &registers->raw;
    const uint64_t narrow[] = {r->rbx, r->rcx, r->rdx, r->rsi},
                   wide[] = {r->rdi, r->rsi, r->rdx, r->r10};
    return is_32(registers) ? narrow[index] : wide[index];
}

struct registers arch_registers_in_call(size_t word_size, uint64_t number,
                                        const uint64_t arguments[4], uint64_t sp, uint64_t pc)
{
    return (struct registers){{.cs = word_size == 4 ? CODE_SEGMENT_32 : 0,
                               .orig_rax = number,
                               .rsp = sp,
                               .rip = pc,
                               .rdi = arguments[0],
                               .rsi = arguments[1],
                               .rdx = arguments[2],
                               .r10 = arguments[3]}};
}

bool arch_is_in_transfer(const struct registers *registers)
{
    static const struct numbers sending[] = {{SYS_write, 4},      {SYS_writev, 146},
                                             {SYS_sendto, 369},   {SYS_sendmsg, 370},
                                             {SYS_sendfile, 239}, {SYS_splice, 313}};
    for (size_t i = 0; i < COUNT_OF(sending); i++)
        if (is_in(registers, sending[i]))
            return true;
    return (is_in(registers, (struct numbers){SYS_recvfrom, 371}) &&
            registers->raw.r10 & MSG_WAITALL) ||
           (is_in(registers, (struct numbers){SYS_recvmsg, 372}) &&
            registers->raw.rdx & MSG_WAITALL);
}

int arch_signal_being_sent(const struct registers *registers)
{
    if (is_in(registers, (struct numbers){SYS_kill, 37}) ||
        is_in(registers, (struct numbers){SYS_tkill, 238}))
        return (int)arch_system_call_argument(registers, 1);
    return is_in(registers, (struct numbers){SYS_tgkill, 270})
               ? (int)arch_system_call_argument(registers, 2)
               : 0;
}

bool arch_at_system_call_entry(const struct registers *registers)
{
    return (int)registers->raw.rax == -ENOSYS;
}

void arch_replace_system_call(struct registers *registers, enum system_call call,
                              const uint64_t arguments[3])
{
    struct user_regs_struct *r = &registers->raw;
    r->orig_rax = number_for(registers, call_numbers[call]);
    *(is_32(registers) ? &r->rbx : &r->rdi) = arguments[0];
    *(is_32(registers) ? &r->rcx : &r->rsi) = arguments[1];
    r->rdx = arguments[2];
}

void arch_repeat_system_call(struct registers *registers)
{
    registers->raw.rax = registers->raw.orig_rax;
    registers->raw.orig_rax = -1;
    registers->raw.rip -= SYSTEM_CALL_SIZE;
}

bool arch_restart_interrupted_call(struct registers *registers)
{
    struct user_regs_struct *r = &registers->raw;
    bool closed = is_in(registers, (struct numbers){SYS_close, 6}); /* must never run twice */
    if ((int)r->orig_rax < 0 || (int)r->rax != -EINTR || closed)
        return false;
    r->rax = -ERESTARTNOHAND;
    return true;
}

bool arch_is_irelative(int machine, uint32_t relocation_type)
{
    return relocation_type == (machine == EM_386 ? R_386_IRELATIVE : R_X86_64_IRELATIVE);
}

bool arch_is_jump_slot(int machine, uint32_t relocation_type)
{
    if (machine == EM_386)
        return relocation_type == R_386_JMP_SLOT;
    return relocation_type == R_X86_64_JUMP_SLOT;
}

/* The signed operand after `opcode`, if the code at `offset` starts with that. */
static bool operand_after(const struct code *code, size_t offset, const char *opcode,
                          int64_t *value)
{
    int32_t operand;
    size_t length = strlen(opcode);
    if (offset + length + sizeof operand > code->size ||
        memcmp(code->bytes + offset, opcode, length) != 0)
        return false;
    memcpy(&operand, code->bytes + offset + length, sizeof operand);
    *value = operand;
    return true;
}

bool arch_jumps_into(const struct code *code, uint64_t start, uint64_t end)
{
    for (size_t i = 0; i < code->size; i++) {
        int64_t distance;
        uint64_t target = 0;
        bool conditional = i > 0 && code->bytes[i - 1] == 0x0f && code->bytes[i] >> 4 == 8;
        const char opcode[] = {(char)(conditional ? code->bytes[i] : 0xe9), 0};
        if (operand_after(code, i, opcode, &distance))
            target = code->address + i + 5 + distance;
        else if (code->bytes[i] == 0xeb && i + 2 == code->size)
            target = code->address + i + 2 + (int8_t)code->bytes[i + 1];
        if (target >= start && target < end)
            return true;
    }
    return false;
}

/* 32-bit start files reach the GOT by `call thunk; add $distance, %ebx`. */
static uint64_t find_got(const struct code *entry)
{
    int64_t distance;
    for (size_t i = 0; i < entry->size; i++)
        if (operand_after(entry, i, "\x81\xc3", &distance))
            return (uint32_t)(entry->address + i + distance);
    return 0;
}

bool arch_find_main(const struct code *entry, size_t word_size, uint64_t *address, bool *indirect)
{
    enum base { ZERO, NEXT_INSTRUCTION, GOT };
    /* How main becomes the first argument of __libc_start_main, and what then follows. */
    static const struct {
        size_t word_size;
        const char *opcode;
        enum base base;
        bool indirect;
        const char *followers;
    } forms[] = {
        {8, "\x48\xc7\xc7", ZERO, false, "\x67\xe8\xe9\xff"},
        {8, "\xbf", ZERO, false, "\x67\xe8\xe9\xff"},
        {8, "\x48\x8d\x3d", NEXT_INSTRUCTION, false, "\x67\xe8\xe9\xff"},
        {8, "\x48\x8b\x3d", NEXT_INSTRUCTION, true, "\x67\xe8\xe9\xff"},
        {4, "\x68", ZERO, false, "\xe8"},
        {4, "\xc7\xc0", ZERO, false, "\x50"},
        {4, "\x8d\x83", GOT, false, "\x50"},
        {4, "\xff\xb3", GOT, true, "\xe8"},
    };
    bool found = false;
    for (size_t i = 0; i < entry->size && !(found && entry->bytes[i] == 0xf4); i++)
        for (size_t f = 0; f < COUNT_OF(forms); f++) {
            int64_t operand;
            size_t next = i + strlen(forms[f].opcode) + 4;
            if (forms[f].word_size != word_size || next >= entry->size || !entry->bytes[next] ||
                !operand_after(entry, i, forms[f].opcode, &operand) ||
                !strchr(forms[f].followers, entry->bytes[next]))
                continue;
            const uint64_t bases[] = {0, entry->address + next, find_got(entry)};
            *address = bases[forms[f].base] + operand;
            *indirect = forms[f].indirect;
            found = true;
            if (word_size == 8)
                return true;
        }
    return found;
}
