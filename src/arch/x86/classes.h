/* Which extensions an x86 instruction needs. */
#pragma once

#include "arch/instruction.h"

struct extensions x86_extensions_needed(struct arena *arena, const struct code *code,
                                        size_t word_size);
