/* The jumps that C cannot promise. */
#include "../stubs.h"

        .text

/* ld.so passes a constructor no hint of its object, so each object gets an entry of its own. */
        .globl marker_stubs
        .hidden marker_stubs
        .type marker_stubs, @function
marker_stubs:
        .cfi_startproc
        .set slot, 0
        .rept MARKER_SLOTS
        movl $slot, %ecx
        .byte 0xe9 /* a jump that stays five bytes long */
        .long markers_reached - . - 4
        .set slot, slot + 1
        .endr
        .cfi_endproc
        .size marker_stubs, . - marker_stubs

#ifndef AUDIT_MODULE

        .section .text.hot, "ax", @progbits /* beside what is ON_EVERY_CALL */

/* Gives the function in %r11 a struct call with the slot in %r10, then jumps to the address that
 * it returns. If that is the struct's own, the call is over. */
        .type pass_through, @function
pass_through:
        .cfi_startproc
        .irp register, r10, r10, rax, r9, r8, rcx, rdx, rsi, rdi
        push %\register
        .cfi_adjust_cfa_offset 8
        .endr
        mov %rsp, %rdi
        call *%r11
        cmp %rax, %rsp
        jne 1f
        .cfi_remember_state
        mov 6 * 8(%rsp), %rax
        add $9 * 8, %rsp
        .cfi_adjust_cfa_offset -9 * 8
        ret
        .cfi_restore_state
1:      mov %rax, %r11
        .irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r10
        pop %\register
        .cfi_adjust_cfa_offset -8
        .endr
        jmp *%r11
        .cfi_endproc
        .size pass_through, . - pass_through

        .macro trampoline name, function
        .globl \name
        .hidden \name
        .type \name, @function
\name:
        .cfi_startproc
        lea \function(%rip), %r11
        jmp pass_through
        .cfi_endproc
        .size \name, . - \name
        .endm

        .irp name, program_main, program_old_init, program_old_constructor
        trampoline \name, before_\name
        .endr

        trampoline hook_enter, hooks_reached

/* Completes a struct driver_call below the return address. */
        .type driver_enter, @function
driver_enter:
        .cfi_startproc
        .irp register, r15, r14, r13, r12, rbp, rbx, r11, r9, r8, rcx, rdx, rsi, rdi
        push %\register
        .cfi_adjust_cfa_offset 8
        .endr
        mov %rsp, %rdi
        call driver_watch
        add $13 * 8, %rsp
        .cfi_adjust_cfa_offset -13 * 8
        ret
        .cfi_endproc
        .size driver_enter, . - driver_enter

        .text

        .globl hook_stubs
        .hidden hook_stubs
        .type hook_stubs, @function
        .balign HOOK_STUB_SIZE
hook_stubs:
        .cfi_startproc
        .set slot, 0
        .rept HOOK_SLOTS
        movl $slot, %r10d
        jmp hook_enter
        .balign HOOK_STUB_SIZE
        .set slot, slot + 1
        .endr
        .cfi_endproc
        .size hook_stubs, . - hook_stubs

        .globl driver_stubs
        .hidden driver_stubs
        .type driver_stubs, @function
driver_stubs:
        .cfi_startproc
        .set slot, 0
        .rept DRIVER_SLOTS
        movl $slot, %r11d
        .byte 0xe9
        .long driver_enter - . - 4
        .set slot, slot + 1
        .endr
        .cfi_endproc
        .size driver_stubs, . - driver_stubs

#endif

        .section .note.GNU-stack, "", @progbits
