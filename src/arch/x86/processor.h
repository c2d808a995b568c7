/* The extensions of x86, by id. */
#pragma once

#include "arch/instruction.h"

enum x86_extension {
    BASELINE,
#define EXTENSION(id, ...) id,
#include "arch/x86/extensions.def"
#undef EXTENSION
};

extern const struct extension x86_extensions[];
