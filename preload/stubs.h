/* What a CPU's folder gives the auditor. Its stubs.S has the stubs below and program.c's
 * trampolines. Its cpu.h has their sizes, the structs that they fill, and what needs an
 * instruction. */
#pragma once

#include <config.h>

#include AUDITOR_CPU_HEADER

#define MARKER_SLOTS 8192
#define HOOK_SLOTS 512
#define DRIVER_SLOTS 2048

#ifndef __ASSEMBLER__
#include <sys/syscall.h>

/* Stub number N calls markers_reached with N as its slot. */
extern const char marker_stubs[MARKER_SLOTS][MARKER_STUB_SIZE];

/* Stub number N calls hooks_reached with a struct call whose slot is N, and jumps to the result. */
extern const char hook_stubs[HOOK_SLOTS][HOOK_STUB_SIZE];

/* Stub number N calls driver_watch with a struct driver_call whose slot is N. */
extern const char driver_stubs[DRIVER_SLOTS][DRIVER_STUB_SIZE];

/* Gives -errno on failure. */
#define SYSCALL(name, ...) system_call(SYS_##name, (const long[6]){__VA_ARGS__})
#endif
