/* What the loader's search and binding depend on, for each kind of program that this CPU runs. */
#pragma once

#include <stdint.h>

#include "base/vec.h"

/* The subfolders that glibc prefers on this processor. */
struct hwcaps {
    struct strings levels; /* of glibc-hwcaps, the best first */
    struct strings legacy; /* capability names, in the order that they nest */
    const char *platform;  /* $PLATFORM */
    uint64_t legacy_bits;  /* the capabilities and platform, as ld.so.cache marks them */
};

struct abi {
    int machine, bits;
    int cache_flags, other_cache_flags; /* that an entry of ld.so.cache may have */
    const char *loader;                 /* glibc's usual PT_INTERP */
    const char *default_folders;        /* for a loader whose own list cannot be read */
    uint32_t copy_relocation, lazy_relocation;
    uint32_t static_tls_relocations[2];
    /* `named_platforms`: the loader, glibc 2.26 or later, names platforms beyond AT_PLATFORM. */
    struct hwcaps (*hwcaps)(struct arena *arena, const char *tunables, _Bool named_platforms);
};

/* NULL if this CPU cannot run such a program. */
const struct abi *abi_find(int machine, int bits);
const struct abi *abi_native(void);
