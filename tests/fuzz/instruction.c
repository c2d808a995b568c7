/* Machine code, in both word sizes. */
#include <elf.h>

#include "arch/instruction.h"
#include "harness.h"

static void decode(const struct code *code, const struct arch *arch)
{
    SCRATCH_ARENA(arena);
    struct instruction instruction;
    uint64_t address;
    bool indirect;
    arch->find_main(code, &address, &indirect);
    struct extensions needed = instruction_extensions(&arena, arch, code);
    vec_each (extension, &needed)
        fuzz_use_text((*extension)->name);
    if (!instruction_decode(arch, code, &instruction))
        return;
    fuzz_require(instruction.size && instruction.size <= code->size, "it lies within the bytes");
    fuzz_use_text(instruction.trap);
    instruction_address(&instruction.memory, &(struct registers){.arch = arch});
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct code code = {bytes, size, 0x401000};
    decode(&code, arch_find(EM_X86_64, 64));
    decode(&code, arch_find(EM_386, 32));
    instruction_jumps_into(arch_find(EM_X86_64, 64), &code, 0x400000, 0x402000);
    return 0;
}
