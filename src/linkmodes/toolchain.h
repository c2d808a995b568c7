/* The user's compilers, and the flags that depend on where they are installed. */
#pragma once

#include <stdbool.h>

#include "linkmodes/build_dir.h"

/* What a name in a recipe stands for. */
struct setting {
    const char *name;
    struct strings words;
    const char *missing; /* for a compiler: why there is none */
    bool has_fallback;
    struct strings fallback; /* to try if the compiler does not take `words` */
};

struct toolchain {
    struct arena *arena;
    struct VEC(struct setting) settings;
    struct strings runtime_folders; /* where the shared cudart and Intel runtime lie */
};

/* Finds CC, CXX, GCC, NVCC and INTEL, and runs none of them. */
void toolchain_find(struct toolchain *toolchain);
/* NULL if nothing has set it. The address lasts until the next toolchain_set. */
const struct setting *toolchain_get(const struct toolchain *toolchain, const char *name);
struct setting *toolchain_set(struct toolchain *toolchain, const char *name);
/* The word of a command such as "ccache g++ -m64" that names the compiler itself. */
const char *toolchain_compiler_word(const struct strings *words);
