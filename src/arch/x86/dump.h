/* The layouts of user_regs_struct and struct sigcontext. */
#pragma once

#include "arch/dump.h"

extern const struct dump_format x86_dump_format;
