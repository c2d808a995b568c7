/* The details of a crash. */
#include "trace/crash.h"

#include "base/text.h"

enum { LONGEST_INSTRUCTION = 15 };

void crash_examine(struct arena *arena, struct space *space, struct process *process,
                   const struct registers *registers, pid_t thread)
{
    (void)thread;
    unsigned char bytes[LONGEST_INSTRUCTION];
    size_t size = space_read(space, arch_pc(registers), bytes, sizeof bytes);
    process->crash.instruction = size ? text_hex(arena, bytes, size, " ") : NULL;
}
