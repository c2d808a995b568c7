/* Byte patterns of the start files, of jumps and of stubs. */
#include "arch/x86/patterns.h"

#include <string.h>

/* The signed operand after `opcode`, if the code at `offset` starts with that. */
static bool operand_after(const struct code *code, size_t offset, const char *opcode,
                          int64_t *value)
{
    int32_t operand;
    size_t length = strlen(opcode);
    if (offset + length + sizeof operand > code->size ||
        memcmp(code->bytes + offset, opcode, length) != 0)
        return false;
    memcpy(&operand, code->bytes + offset + length, sizeof operand);
    *value = operand;
    return true;
}

bool x86_jumps_into(const struct code *code, uint64_t start, uint64_t end)
{
    for (size_t i = 0; i < code->size; i++) {
        int64_t distance;
        uint64_t target = 0;
        bool conditional = i > 0 && code->bytes[i - 1] == 0x0f && code->bytes[i] >> 4 == 8;
        const char opcode[] = {(char)(conditional ? code->bytes[i] : 0xe9), 0};
        if (operand_after(code, i, opcode, &distance))
            target = code->address + i + 5 + distance;
        else if (code->bytes[i] == 0xeb && i + 2 == code->size)
            target = code->address + i + 2 + (int8_t)code->bytes[i + 1];
        if (target >= start && target < end)
            return true;
    }
    return false;
}

bool x86_loads_constant(const struct code *code, int32_t number)
{
    return memmem(code->bytes, code->size, &number, sizeof number);
}

/* 32-bit start files reach the GOT by `call thunk; add $distance, %ebx`. */
static uint64_t find_got(const struct code *entry)
{
    int64_t distance;
    for (size_t i = 0; i < entry->size; i++)
        if (operand_after(entry, i, "\x81\xc3", &distance))
            return (uint32_t)(entry->address + i + distance);
    return 0;
}

static bool find_main(const struct code *entry, size_t word_size, uint64_t *address, bool *indirect)
{
    enum base { ZERO, NEXT_INSTRUCTION, GOT };
    /* How main becomes the first argument of __libc_start_main, and what then follows. */
    static const struct {
        size_t word_size;
        const char *opcode;
        enum base base;
        bool indirect;
        const char *followers;
    } forms[] = {
        {8, "\x48\xc7\xc7", ZERO, false, "\x67\xe8\xe9\xff"},
        {8, "\xbf", ZERO, false, "\x67\xe8\xe9\xff"},
        {8, "\x48\x8d\x3d", NEXT_INSTRUCTION, false, "\x67\xe8\xe9\xff"},
        {8, "\x48\x8b\x3d", NEXT_INSTRUCTION, true, "\x67\xe8\xe9\xff"},
        {4, "\x68", ZERO, false, "\xe8"},
        {4, "\xc7\xc0", ZERO, false, "\x50"},
        {4, "\x8d\x83", GOT, false, "\x50"},
        {4, "\xff\xb3", GOT, true, "\xe8"},
    };
    bool found = false;
    for (size_t i = 0; i < entry->size && !(found && entry->bytes[i] == 0xf4); i++)
        for (size_t f = 0; f < COUNT_OF(forms); f++) {
            int64_t operand;
            size_t next = i + strlen(forms[f].opcode) + 4;
            if (forms[f].word_size != word_size || next >= entry->size || !entry->bytes[next] ||
                !operand_after(entry, i, forms[f].opcode, &operand) ||
                !strchr(forms[f].followers, entry->bytes[next]))
                continue;
            const uint64_t bases[] = {0, entry->address + next, find_got(entry)};
            *address = bases[forms[f].base] + operand;
            *indirect = forms[f].indirect;
            found = true;
            if (word_size == 8)
                return true;
        }
    return found;
}

bool x86_64_find_main(const struct code *entry, uint64_t *address, bool *indirect)
{
    return find_main(entry, 8, address, indirect);
}

bool i386_find_main(const struct code *entry, uint64_t *address, bool *indirect)
{
    return find_main(entry, 4, address, indirect);
}
