/* Finds objects, functions and instructions by their addresses in a target. */
#include "target/target.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "target/unwind.h"

struct target *target_create(struct arena *arena, struct process *process,
                             const struct target_source *source, size_t context_size,
                             const struct arch *arch)
{
    struct memory *memory = must_have(malloc(sizeof *memory));
    *memory = (struct memory){
        .source = source, .root = process->root, .arch = arch, .word_size = arch->bits / 8};
    memory->context = arena_alloc(&memory->arena, context_size);
    struct target *target = arena_alloc(&memory->arena, sizeof *target);
    *target = (struct target){arena, &memory->arena, process, .memory = memory};
    return target;
}

void target_close(struct target *const *target)
{
    struct memory *memory = (*target)->memory;
    vec_each (module, &(*target)->modules)
        binary_close(&module->binary);
    arena_free(&memory->arena);
    free(memory);
}

struct target_threads *target_threads(struct target *target)
{
    const struct memory *memory = target->memory;
    if (!target->threads.count && memory->source->list_threads)
        target->threads = memory->source->list_threads(memory->context, target->scratch);
    return &target->threads;
}

void target_select_thread(struct target *target, pid_t thread, const struct registers *registers)
{
    target->thread = thread;
    target->registers = registers;
    target->frames.count = 0;
    vec_each (frame, &target->process->backtrace)
        if (!frame->inlined && !frame->interpreted)
            vec_add(target->scratch, &target->frames, frame);
}

struct module *target_module(struct target *target, uint64_t address)
{
    struct module *nearest = NULL;
    vec_each (module, &target->modules) {
        if (extent_holds(module->whole, address))
            return module;
        if (module->object->bias <= address &&
            (!nearest || module->object->bias > nearest->object->bias))
            nearest = module;
    }
    return nearest && extent_holds(module_open(nearest)->whole, address) ? nearest : NULL;
}

struct module *target_module_named(struct target *target, const char *path)
{
    vec_each (module, &target->modules)
        if (text_equal(module->object->path, path))
            return module;
    return NULL;
}

struct module *target_frame_module(struct target *target, size_t frame)
{
    return frame < target->frames.count ? target_module(target, target->frames.at[frame]->address)
                                        : NULL;
}

bool target_is_on_stack(struct target *target, const struct module *module)
{
    vec_each (frame, &target->frames)
        if (text_equal((*frame)->object, module->object->path))
            return true;
    const struct culprit *culprit = &target->process->culprit;
    return culprit->known && !culprit->on_other_thread &&
           text_equal(culprit->constructor.object, module->object->path);
}

bool target_has_function(const struct target *target, const char *const *names)
{
    vec_each (frame, &target->frames)
        for (const char *const *name = names; *name; name++)
            if (text_equal((*frame)->function, *name))
                return true;
    return false;
}

bool target_is_global(struct target *target, uint64_t address)
{
    const struct module *module = target_module(target, address);
    return module && extent_holds(module->writable, address) &&
           memory_kind_at(target->memory, address) == MEMORY_DATA;
}

struct module *target_exporter(struct target *target, const char *name, GElf_Sym *symbol)
{
    vec_each (module, &target->modules)
        if (module_exports(module, name, symbol))
            return module;
    return NULL;
}

uint64_t target_function_start(struct target *target, size_t frame)
{
    struct module *module = target_frame_module(target, frame);
    if (!module)
        return 0;
    uint64_t address = target->frames.at[frame]->address - (frame > 0);
    uint64_t start = unwind_function_start(target->memory, address);
    return start ? start : module_function(module, address).start;
}

struct cold_part {
    struct arena *arena;
    uint64_t start;
    const char *hot_name;
};

static bool take_hot_name(const char *name, const GElf_Sym *symbol, void *context)
{
    struct cold_part *part = context;
    const char *suffix = symbol->st_value == part->start ? strstr(name, ".cold") : NULL;
    if (suffix)
        part->hot_name = arena_strndup(part->arena, name, suffix - name);
    return suffix;
}

uint64_t target_hot_start(struct target *target, size_t frame)
{
    const struct module *module = target_frame_module(target, frame);
    const char *function = target->frames.at[frame]->function;
    if (!module || !function || !strstr(function, ".cold"))
        return 0;
    uint64_t bias = module->object->bias, start;
    struct cold_part part = {target->scratch, target_function_start(target, frame) - bias, NULL};
    return symbols_each(&module->binary, take_hot_name, &part) &&
                   symbols_find(&module->binary, part.hot_name, &start)
               ? bias + start
               : 0;
}

struct code target_code(struct target *target, uint64_t address, unsigned char *bytes)
{
    bool is_code = memory_kind_at(target->memory, address) == MEMORY_CODE;
    size_t size = is_code ? memory_read(target->memory, address, bytes, LONGEST_INSTRUCTION) : 0;
    return (struct code){bytes, size, address};
}

bool target_decode(struct target *target, uint64_t address, struct instruction *instruction)
{
    unsigned char bytes[LONGEST_INSTRUCTION];
    struct code code = target_code(target, address, bytes);
    return instruction_decode(target->memory->arch, &code, instruction);
}
