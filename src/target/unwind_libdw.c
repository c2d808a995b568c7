/* libdw's unwinder, fed from our own copy of the registers and memory. */
#include <elfutils/libdwfl.h>
#include <elfutils/version.h>

#include "target/unwind.h"

struct walk {
    struct arena *arena;
    struct memory *memory;
    const struct registers *registers;
    size_t limit;
    struct raw_stack *stack;
};

static pid_t next_thread(Dwfl *session, void *context, void **thread_context)
{
    (void)session;
    bool first = !*thread_context;
    *thread_context = context;
    return first ? ((struct walk *)context)->memory->thread : 0;
}

static bool read_memory(Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
    (void)session;
    struct memory *memory = ((struct walk *)context)->memory;
    *word = 0;
    return memory_read(memory, address, word, memory->word_size) == memory->word_size;
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
    uint64_t values[ARCH_DWARF_REGISTERS];
    size_t count = arch_dwarf_registers(((struct walk *)context)->registers, values);
    return dwfl_thread_state_registers(thread, 0, count, values);
}

/* 0 with a libdw too old to tell. */
static uint64_t stack_pointer_of(Dwfl_Frame *state, const struct walk *walk)
{
    Dwarf_Word pointer = walk->stack->frames.count ? 0 : arch_sp(walk->registers);
#if _ELFUTILS_PREREQ(0, 188)
    if (dwfl_frame_reg(state, walk->memory->arch->registers.dwarf_sp, &pointer))
        return 0;
#else
    (void)state;
#endif
    return pointer;
}

static int add_frame(Dwfl_Frame *state, void *context)
{
    struct walk *walk = context;
    struct raw_stack *stack = walk->stack;
    struct raw_frame frame = {.sp = stack_pointer_of(state, walk)};
    /* Where it has no table it follows frame pointers, which may lead anywhere. */
    if (!dwfl_frame_pc(state, &frame.pc, &frame.exact) ||
        (!frame.exact && memory_kind_at(walk->memory, frame.pc - 1) != MEMORY_CODE))
        return DWARF_CB_ABORT;
    if ((stack->cut_short = stack->frames.count == walk->limit))
        return DWARF_CB_ABORT;
    vec_add(walk->arena, &stack->frames, frame);
    return DWARF_CB_OK;
}

void unwind_with_libdw(struct arena *arena, struct memory *memory,
                       const struct registers *registers, size_t limit, struct raw_stack *stack)
{
    static const Dwfl_Callbacks files = {.find_elf = dwfl_linux_proc_find_elf,
                                         .find_debuginfo = dwfl_standard_find_debuginfo};
    static const Dwfl_Thread_Callbacks thread = {.next_thread = next_thread,
                                                 .memory_read = read_memory,
                                                 .set_initial_registers = set_registers};
    struct walk walk = {arena, memory, registers, limit, stack};
    Dwfl *session = must_have(dwfl_begin(&files));
    if (dwfl_linux_proc_report(session, memory->thread) == 0 &&
        dwfl_report_end(session, NULL, NULL) == 0 &&
        dwfl_attach_state(session, NULL, memory->thread, &thread, &walk))
        dwfl_getthread_frames(session, memory->thread, add_frame, &walk);
    dwfl_end(session);
}
