/* The words of a struct registers, in the order of the kernel's user_regs_struct. ptrace gives a
 * 32-bit program's registers in the same places. */
#pragma once

/* clang-format off */
enum x86_word {
    X86_R15, X86_R14, X86_R13, X86_R12, X86_RBP, X86_RBX, X86_R11, X86_R10, X86_R9, X86_R8,
    X86_RAX, X86_RCX, X86_RDX, X86_RSI, X86_RDI, X86_ORIG_RAX, X86_RIP, X86_CS, X86_EFLAGS,
    X86_RSP, X86_SS, X86_FS_BASE, X86_GS_BASE, X86_DS, X86_ES, X86_FS, X86_GS, X86_WORDS
};
/* clang-format on */
