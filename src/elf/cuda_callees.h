/* What a function would ask of a CUDA runtime that is linked into the same file. */
#pragma once

#include "base/arena.h"
#include "elf/binary.h"

/* The name of cudaMemcpyToSymbol or its kin, if a few direct calls lead there from the function at
 * `address`; else NULL. A stripped file gives NULL. */
const char *cuda_callees_variable_call(struct arena *arena, const struct binary *binary,
                                       uint64_t address);
