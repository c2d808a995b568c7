/* The decoder of x86-64 and of its 32-bit programs. */
#pragma once

#include "arch/instruction.h"

extern const struct decoder x86_decoder;
