/* Machine instructions, reduced to what is the same on every CPU. */
#pragma once

#include "arch/arch.h"
#include "base/vec.h"

enum { LONGEST_INSTRUCTION = 15 };

/* Registers are numbered from 1, so that a zeroed operand names none. */
enum {
    REGISTER_NONE,
    REGISTER_RESULT,
    REGISTER_STACK = 5,
    REGISTER_FRAME,
    REGISTER_FIRST_VECTOR = 17,
    REGISTER_END = 33,
};

enum operand_kind { OPERAND_NONE, OPERAND_REGISTER, OPERAND_MEMORY, OPERAND_CONSTANT };

/* Memory lies at base + index * scale + number. A register is named by `base`. */
struct operand {
    enum operand_kind kind;
    int base, index, scale;
    uint64_t number;
    bool thread_local;
};

enum action {
    ACTION_NONE,
    ACTION_MOVE,
    ACTION_ADDRESS, /* the target gets the source's address */
    ACTION_ADD,
    ACTION_SUBTRACT,
    ACTION_AND,
    ACTION_OR,
    ACTION_XOR,
    ACTION_SHIFT_LEFT,
    ACTION_SHIFT_RIGHT,
    ACTION_MIX,    /* the target gets some function of itself and the source */
    ACTION_DERIVE, /* the target gets some function of the source */
    ACTION_DIVIDE, /* by the source */
    ACTION_COMPARE,
    ACTION_TEST,
    ACTION_SELECT, /* a move, if the condition holds */
    ACTION_SET,    /* the target gets the condition */
    ACTION_PUSH,
    ACTION_POP,
    ACTION_LEAVE,
    ACTION_CALL,
    ACTION_JUMP,
    ACTION_BRANCH,
    ACTION_RETURN,
    ACTION_TRAP,
};

enum condition {
    CONDITION_OTHER,
    CONDITION_EQUAL,
    CONDITION_BELOW,
    CONDITION_NOT_ABOVE,
    CONDITION_LESS,
    CONDITION_NOT_GREATER,
    CONDITION_NEGATIVE,
};

struct instruction {
    size_t size;
    enum action action;
    struct operand target, source;
    struct operand memory;      /* what it accesses, whatever the action */
    size_t width, source_width; /* in bytes */
    bool extends_sign;
    enum condition condition;
    bool negated;
    unsigned alignment; /* that `memory` must have, or 0 */
    const char *trap;   /* its mnemonic, if it is there to stop the program */
};

/* False if the bytes end too soon. */
bool instruction_decode(const struct code *code, size_t word_size, struct instruction *instruction);
/* Where a memory operand lies, given the registers. */
uint64_t instruction_address(const struct operand *operand, const struct registers *registers);
/* What thread-local operands count from, in a 32-bit program too. */
uint64_t instruction_thread_base(const struct registers *registers);
/* Where an integer argument is just before a call. */
struct operand instruction_argument(size_t word_size, int index);
bool instruction_call_preserves(size_t word_size, int number);
unsigned instruction_dwarf_stack_register(size_t word_size);

/* An optional part of the instruction set. */
struct extension {
    const char *name;   /* "AVX-512 FP16" */
    const char *option; /* the compilers' -m option, without the -m */
    int leaf, subleaf, word, bit;
    unsigned state; /* the register sets that the kernel must have enabled */
};
struct extensions VEC(const struct extension *);

/* What the instruction needs beyond the baseline, the most specific first. */
struct extensions extensions_needed(struct arena *arena, const struct code *code, size_t word_size);
/* These three describe the CPU that cudiag runs on. */
bool extension_is_usable(const struct extension *extension);
const char *processor_name(struct arena *arena);
/* The best of the portable values of -march. */
const char *processor_level(void);
