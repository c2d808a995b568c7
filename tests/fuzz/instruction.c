/* Machine code, in both word sizes. */
#include "arch/instruction.h"
#include "harness.h"

static void decode(const struct code *code, size_t word_size)
{
    SCRATCH_ARENA(arena);
    struct instruction instruction;
    uint64_t address;
    bool indirect;
    arch_find_main(code, word_size, &address, &indirect);
    struct extensions needed = extensions_needed(&arena, code, word_size);
    vec_each (extension, &needed)
        fuzz_use_text((*extension)->name);
    if (!instruction_decode(code, word_size, &instruction))
        return;
    fuzz_require(instruction.size && instruction.size <= code->size, "it lies within the bytes");
    fuzz_use_text(instruction.trap);
    instruction_address(&instruction.memory, &(struct registers){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct code code = {bytes, size, 0x401000};
    decode(&code, 8);
    decode(&code, 4);
    arch_jumps_into(&code, 0x400000, 0x402000);
    return 0;
}
