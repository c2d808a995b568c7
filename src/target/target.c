/* Finds objects, functions and instructions by their addresses in the crashed process. */
#include "target/target.h"

#include <string.h>

#include "base/text.h"
#include "target/unwind.h"

static void add_module(struct target *target, const struct object *object)
{
    static const char *const libc[] = {"libc.so",    "libc-2.",  "libm.so",  "libm-2.",
                                       "libpthread", "libdl.so", "libdl-2.", "librt.so",
                                       "ld-linux",   "ld-musl",  "ld-2.",    NULL};
    static const char *const cxx[] = {"libstdc++.so", "libc++.so",    "libc++abi.so",
                                      "libgcc_s.so",  "libunwind.so", NULL};
    const char *name = path_base(object->path);
    vec_add(target->scratch, &target->modules,
            {.object = object,
             .stem = library_stem(target->scratch, name),
             .is_program = text_equal(object->path, target->process->path),
             .is_libc = text_starts_any(name, libc),
             .is_runtime = text_starts_any(name, libc) || text_starts_any(name, cxx)});
}

void target_open(struct target *target)
{
    const struct process *process = target->process;
    vec_each (object, &process->objects)
        if (!object->unloaded)
            add_module(target, object);
    vec_each (frame, &process->backtrace) {
        if (!frame->inlined)
            vec_add(target->scratch, &target->frames, frame);
        /* A static program has no list of objects. */
        if (!target->modules.count && text_equal(frame->object, process->path)) {
            struct object *program = arena_alloc(target->scratch, sizeof *program);
            *program = (struct object){process->path, .bias = frame->address - frame->offset};
            add_module(target, program);
        }
    }
}

void target_close(struct target *target)
{
    vec_each (module, &target->modules)
        binary_close(&module->binary);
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
    return nearest && extent_holds(module_open(target, nearest)->whole, address) ? nearest : NULL;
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
        if (module_exports(target, module, name, symbol))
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
    if (start)
        return start;
    if (!module->functions.count)
        module->functions = functions_of(target->scratch, &module->binary);
    uint64_t bias = module->object->bias;
    const struct extent *function = function_at(&module->functions, address - bias);
    return function ? bias + function->start : 0;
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
