/* Finds well-known sequences in x86 code, without decoding it. */
#pragma once

#include "arch/arch.h"

bool x86_jumps_into(const struct code *code, uint64_t start, uint64_t end);
bool x86_loads_constant(const struct code *code, int32_t number);
bool x86_64_find_main(const struct code *entry, uint64_t *address, bool *indirect);
bool i386_find_main(const struct code *entry, uint64_t *address, bool *indirect);
