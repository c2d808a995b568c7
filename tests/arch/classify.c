/* Prints the compiler options of the extensions that an instruction, given in hex, needs. */
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>

#include "arch/instruction.h"

int main(int argc, char **argv)
{
    SCRATCH_ARENA(arena);
    unsigned char bytes[LONGEST_INSTRUCTION];
    struct code code = {.bytes = bytes};
    for (int i = 1; i < argc && code.size < sizeof bytes; i++)
        bytes[code.size++] = strtoul(argv[i], NULL, 16);
    struct extensions needed = instruction_extensions(&arena, arch_find(EM_X86_64, 64), &code);
    vec_each (extension, &needed)
        puts((*extension)->option);
    return 0;
}
