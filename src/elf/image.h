/* What kind of thing an executable file is. */
#pragma once

#include "elf/dynamic.h"
#include "model/process.h"

/* What decides how a program may be watched. */
struct traits {
    bool uses_native_glibc; /* so the auditor can enter it */
    bool starts_through_libc;
    bool is_go; /* it makes its system calls without libc */
    bool uses_ptrace;
};

/* All but `defines_main`, which takes a pass over the symbols. */
struct image image_of(struct arena *arena, const struct dynamic *dynamic);
/* `traits` may be NULL. */
void image_describe(struct arena *arena, const struct binary *binary, struct image *image,
                    struct traits *traits);
