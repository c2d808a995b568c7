/* What the auditor needs to know of x86-64. */
#pragma once

#define MARKER_SLOTS 8192
#define MARKER_STUB_SIZE 10

#ifndef __ASSEMBLER__
#include <stdint.h>
#include <sys/syscall.h>

enum { PAGE_BYTES = 4096 };
#define VDSO_CLOCK "__vdso_clock_gettime"

/* A call on its way through a trampoline, which reloads the arguments from here. */
struct call {
    uintptr_t arguments[6];
    uintptr_t vector_count;
    uintptr_t caller;
};

/* Stub number N calls markers_reached with N as its slot. */
extern const char marker_stubs[MARKER_SLOTS][MARKER_STUB_SIZE];

/* Gives -errno on failure. */
static inline long system_call(long number, const long arguments[6])
{
    register long fourth __asm__("r10") = arguments[3];
    register long fifth __asm__("r8") = arguments[4];
    register long sixth __asm__("r9") = arguments[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                       "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}
#define SYSCALL(name, ...) system_call(SYS_##name, (const long[6]){__VA_ARGS__})

static inline uintptr_t thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}
#endif
