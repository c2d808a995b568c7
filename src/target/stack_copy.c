/* libdw reads the unwind tables from the files, placed where the process had them. */
#include "target/stack_copy.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "arch/arch.h"
#include "base/text.h"
#include "target/backtrace.h"
#include "trace/log_reader.h"

enum { FRAME_LIMIT = 256, ANY_THREAD = 1 };
_Static_assert((int)CUDA_STATE_REGISTERS == (int)ARCH_DWARF_REGISTERS,
               "the auditor saves them all");

struct walk {
    const struct cuda_state_stack *copy;
    const char *auditor;
    struct memory memory; /* it has the files' mappings only, and no process behind it */
    struct raw_stack stack;
};

static size_t size_of(const struct cuda_state_stack *copy)
{
    return MIN(copy->size, sizeof copy->bytes);
}

static pid_t next_thread(Dwfl *session, void *context, void **thread_context)
{
    (void)session;
    bool first = !*thread_context;
    *thread_context = context;
    return first ? ANY_THREAD : 0;
}

static bool read_memory(Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
    (void)session;
    struct walk *walk = context;
    uint64_t within = address - walk->copy->start, size = size_of(walk->copy);
    if (within >= size || size - within < sizeof *word)
        return false;
    memcpy(word, walk->copy->bytes + within, sizeof *word);
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
    const struct walk *walk = context;
    return dwfl_thread_state_registers(thread, 0, arch_native()->registers.dwarf_count,
                                       walk->copy->registers);
}

static int add_frame(Dwfl_Frame *state, void *context)
{
    struct walk *walk = context;
    struct raw_frame frame = {0};
    if (walk->stack.frames.count == FRAME_LIMIT || !dwfl_frame_pc(state, &frame.pc, &frame.exact) ||
        !memory_mapping(&walk->memory, frame.pc))
        return DWARF_CB_ABORT;
    vec_add(&walk->memory.arena, &walk->stack.frames, frame);
    return DWARF_CB_OK;
}

static void add_object(struct walk *walk, Dwfl *session, const struct process *process,
                       const struct object *object)
{
    struct memory *memory = &walk->memory;
    struct mapping mapping = {.name = object->path, .examined = true};
    Dwfl_Module *module =
        dwfl_report_elf(session, object->path, object->path, -1, object->bias, true);
    if (!module)
        return;
    dwfl_module_info(module, NULL, &mapping.start, &mapping.end, NULL, NULL, NULL, NULL);
    struct loaded_file *file = arena_alloc(&memory->arena, sizeof *file);
    *file = (struct loaded_file){.path = object->path,
                                 .readable_path = object->path,
                                 .start = mapping.start,
                                 .bias = object->bias};
    mapping.file = file;
    mapping.inode = memory->mappings.count + 1;
    vec_add(&memory->arena, &memory->mappings, mapping);
    if (text_equal(object->path, process->image.interpreter))
        memory->loader_start = mapping.start;
}

static int by_start(const void *a, const void *b)
{
    uint64_t first = ((const struct mapping *)a)->start,
             second = ((const struct mapping *)b)->start;
    return (first > second) - (first < second);
}

/* Of a thousand objects, only those that some word of the stack may point into are opened. */
static void add_objects(struct walk *walk, Dwfl *session, const struct process *process)
{
    const struct cuda_state_stack *copy = walk->copy;
    bool *added = arena_alloc(&walk->memory.arena, process->objects.count);
    for (size_t at = 0; at <= size_of(copy); at += sizeof(uint64_t)) {
        uint64_t word = copy->registers[arch_native()->registers.dwarf_count - 1];
        if (at)
            memcpy(&word, copy->bytes + at - sizeof word, sizeof word);
        const struct object *object = log_reader_object_holding(process, word);
        if (object && !added[object - process->objects.at]) {
            added[object - process->objects.at] = true;
            add_object(walk, session, process, object);
        }
    }
    if (walk->auditor)
        add_object(walk, session, process,
                   &(struct object){.path = walk->auditor, .bias = copy->auditor});
    if (walk->memory.mappings.count)
        qsort(walk->memory.mappings.at, walk->memory.mappings.count, sizeof(struct mapping),
              by_start);
}

/* The unwind tables are in the files themselves. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word sum, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)sum,
        (void)found;
    return -1;
}

static void unwind(struct walk *walk, const struct process *process)
{
    static const Dwfl_Callbacks files = {.find_debuginfo = find_no_debug_file};
    static const Dwfl_Thread_Callbacks thread = {.next_thread = next_thread,
                                                 .memory_read = read_memory,
                                                 .set_initial_registers = set_registers};
    Dwfl *session = must_have(dwfl_begin(&files));
    add_objects(walk, session, process);
    if (dwfl_report_end(session, NULL, NULL) == 0 &&
        dwfl_attach_state(session, NULL, ANY_THREAD, &thread, walk))
        dwfl_getthread_frames(session, ANY_THREAD, add_frame, walk);
    dwfl_end(session);
}

struct frames stack_copy_unwind(struct arena *arena, const struct process *process,
                                const struct cuda_state_stack *stack, const char *auditor)
{
    struct walk walk = {.copy = stack, .auditor = auditor};
    struct symbolizer symbolizer = {.arena = arena, .memory = &walk.memory, .process = process};
    unwind(&walk, process);
    struct frames frames = backtrace_describe(&symbolizer, &walk.stack);
    symbolizer_close(&symbolizer);
    arena_free(&walk.memory.arena);
    return frames;
}
