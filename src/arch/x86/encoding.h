/* The fields of an x86 instruction, for the files of this folder that give them meaning. */
#pragma once

#include "arch/instruction.h"

enum x86_form { X86_LEGACY, X86_VEX, X86_EVEX, X86_XOP };
/* The prefix that selects among instructions with one opcode. They are bits, to make sets of. */
enum x86_prefix { X86_PLAIN = 1, X86_66 = 2, X86_F3 = 4, X86_F2 = 8 };

struct x86 {
    size_t size, word_size;
    enum x86_form form;
    enum x86_prefix prefix;
    int map, opcode;
    bool wide, narrow, short_address, thread_local;
    bool uses_apx;
    int reg_high, index_high, base_high; /* 8 if the prefix extends that register number */
    int length;                          /* of the vector: 0, 1 and 2 are 16, 32 and 64 bytes */
    bool rounds;                         /* EVEX.b */
    bool has_modrm, short_displacement;
    int mod, reg, rm; /* not extended */
    struct operand memory;
    int64_t immediate;
};

bool x86_parse(const struct code *code, size_t word_size, struct x86 *x86);
