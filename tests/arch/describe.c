/* Prints what is known of an ELF machine and class: one line, and then its system calls. */
#include <stdio.h>
#include <stdlib.h>

#include "arch/arch.h"

int main(int argc, char **argv)
{
    SCRATCH_ARENA(arena);
    if (argc != 3)
        return 2;
    int machine = (int)strtol(argv[1], NULL, 10), bits = (int)strtol(argv[2], NULL, 10);
    const struct arch *arch = arch_find(machine, bits);
    if (!arch) {
        printf("unknown: %s\n", arch_describe(&arena, machine, bits));
        return 0;
    }
    struct hwcaps hwcaps = arch->hwcaps(&arena, NULL, true);
    printf("runs %s, %s, %s, %s, %zu levels\n", arch->runs_here ? "here" : "elsewhere",
           arch == arch_native() ? "native" : "not native", arch->loader, hwcaps.platform,
           hwcaps.levels.count);
    for (const struct system_call_number *call = arch->system_calls; call->name; call++)
        printf("%s %d\n", call->name, call->number);
    return 0;
}
