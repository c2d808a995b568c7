/* Decodes the faulting instruction, and runs the collectors that look for the cause. */
#include "crash/crash.h"

#include <signal.h>

#include "base/text.h"
#include "crash/suspects.h"

static void list_extensions(struct scene *scene, const struct code *code)
{
    struct crash *crash = &scene->process->crash;
    struct extensions needed = extensions_needed(scene->scratch, code, scene->space->word_size);
    vec_each (extension, &needed)
        vec_add(scene->arena, &crash->extensions,
                {(*extension)->name, (*extension)->option, extension_is_usable(*extension)});
    if (needed.count) {
        crash->processor = processor_name(scene->arena);
        crash->processor_level = processor_level();
    }
}

static struct aligned_access access_of(struct scene *scene, const struct instruction *instruction)
{
    const struct operand *memory = &instruction->memory;
    uint64_t address = instruction_address(memory, scene->registers);
    uint64_t pointer = arch_sp(scene->registers);
    /* Optimised code uses the frame pointer's register for anything. */
    bool from_frame = memory->base == REGISTER_FRAME && (int64_t)memory->number < 0 &&
                      space_mapping(scene->space, address) == space_mapping(scene->space, pointer);
    return (struct aligned_access){.alignment = (int)instruction->alignment,
                                   .address = address,
                                   .mapped = space_kind(scene->space, address) >= MEMORY_READ_ONLY,
                                   .in_frame = !memory->index &&
                                               (memory->base == REGISTER_STACK || from_frame)};
}

static void examine_instruction(struct scene *scene)
{
    const struct fault *fault = &scene->process->fault;
    struct crash *crash = &scene->process->crash;
    unsigned char bytes[LONGEST_INSTRUCTION];
    struct instruction instruction;
    /* A breakpoint, of one byte, is reported once it has run. */
    bool is_past = fault->signal == SIGTRAP && fault->code == SI_KERNEL;
    struct code code = scene_code(scene, arch_pc(scene->registers) - is_past, bytes);
    if (fault->sender != SENDER_KERNEL ||
        !instruction_decode(&code, scene->space->word_size, &instruction))
        return;
    crash->instruction = text_hex(scene->arena, bytes, instruction.size, " ");
    crash->trap = instruction.trap;
    if (fault->signal == SIGILL)
        list_extensions(scene, &code);
    else if (instruction.alignment)
        crash->access = access_of(scene, &instruction);
}

struct watch {
    struct scene *scene;
    struct twins_list twins;
};

/* Values are marked if they come through a contested slot, or out of a library that has a twin. */
static bool is_watched(void *context, uint64_t address)
{
    struct watch *watch = context;
    struct binding binding;
    vec_each (twins, &watch->twins)
        if (extent_holds(twins->first->whole, address) ||
            extent_holds(twins->second->whole, address))
            if (space_kind(watch->scene->space, address) == MEMORY_CODE)
                return true;
    return binding_at(watch->scene, address, &binding);
}

/* The auditor has the thread's last miss, which may be another, and after start-up long past. */
static void find_null_variable(struct scene *scene, const struct trail *trail)
{
    enum { NAME_LIMIT = 120 };
    struct process *process = scene->process;
    if (!process->culprit.known && process->outcome.stage == STAGE_MAIN)
        process->culprit.null_variable = NULL;
    vec_each (origin, &trail->cause.origins) {
        if (origin->kind != ORIGIN_GETENV || trail->tie != TIED_POINTER)
            continue;
        const char *name = space_string(scene->arena, scene->space, origin->address, NAME_LIMIT);
        if (name && *name && !strings_value(&process->private_environment, name) &&
            process->fault.address < SPACE_PAGE && process->fault.code != SI_KERNEL)
            process->culprit.null_variable = name;
    }
}

static void examine_suspects(struct flow *flow)
{
    struct scene *scene = flow->world.scene;
    struct watch watch = {scene, twins_find(scene)};
    flow->world.watches = is_watched;
    flow->world.context = &watch;
    struct trail trail = trail_retrace(flow);
    flow->world.watches = NULL;
    flow->world.context = NULL;
    find_null_variable(scene, &trail);
    early_use_examine(flow, &trail);
    clashes_examine(flow, &trail);
    twins_add_clashing(scene, &watch.twins);
    copies_examine(scene, &trail, &watch.twins);
}

void crash_examine(struct arena *arena, struct space *space, struct process *process,
                   const struct registers *registers, pid_t thread)
{
    SCRATCH_ARENA(scratch);
    struct scene scene = {arena, &scratch, space, process, registers, .thread = thread};
    struct flow flow;
    scene_open(&scene);
    examine_instruction(&scene);
    /* A resolver runs amid relocation, when no slot or global is yet what it will be. */
    if (process->outcome.stage > STAGE_LOAD &&
        process->culprit.constructor.kind != CONSTRUCTOR_IFUNC_RESOLVER) {
        overrun_examine(&scene);
        flow_open(&flow, &scene);
        exception_examine(&flow);
        examine_suspects(&flow);
    }
    scene_close(&scene);
}
