/* Finds objects, functions and instructions by their addresses in the crashed process. */
#include "target/scene.h"

#include <string.h>

#include "base/text.h"
#include "target/unwind.h"

static void add_resident(struct scene *scene, const struct object *object)
{
    static const char *const libc[] = {"libc.so",    "libc-2.",  "libm.so",  "libm-2.",
                                       "libpthread", "libdl.so", "libdl-2.", "librt.so",
                                       "ld-linux",   "ld-musl",  "ld-2.",    NULL};
    static const char *const cxx[] = {"libstdc++.so", "libc++.so",    "libc++abi.so",
                                      "libgcc_s.so",  "libunwind.so", NULL};
    const char *name = path_base(object->path);
    vec_add(scene->scratch, &scene->residents,
            {.object = object,
             .stem = library_stem(scene->scratch, name),
             .is_program = text_equal(object->path, scene->process->path),
             .is_libc = text_starts_any(name, libc),
             .is_runtime = text_starts_any(name, libc) || text_starts_any(name, cxx)});
}

void scene_open(struct scene *scene)
{
    const struct process *process = scene->process;
    vec_each (object, &process->objects)
        if (!object->unloaded)
            add_resident(scene, object);
    vec_each (frame, &process->backtrace) {
        if (!frame->inlined)
            vec_add(scene->scratch, &scene->frames, frame);
        /* A static program has no list of objects. */
        if (!scene->residents.count && text_equal(frame->object, process->path)) {
            struct object *program = arena_alloc(scene->scratch, sizeof *program);
            *program = (struct object){process->path, .bias = frame->address - frame->offset};
            add_resident(scene, program);
        }
    }
}

void scene_close(struct scene *scene)
{
    vec_each (resident, &scene->residents)
        binary_close(&resident->binary);
}

struct resident *scene_resident(struct scene *scene, uint64_t address)
{
    struct resident *nearest = NULL;
    vec_each (resident, &scene->residents) {
        if (extent_holds(resident->whole, address))
            return resident;
        if (resident->object->bias <= address &&
            (!nearest || resident->object->bias > nearest->object->bias))
            nearest = resident;
    }
    return nearest && extent_holds(resident_open(scene, nearest)->whole, address) ? nearest : NULL;
}

struct resident *scene_frame_resident(struct scene *scene, size_t frame)
{
    return frame < scene->frames.count ? scene_resident(scene, scene->frames.at[frame]->address)
                                       : NULL;
}

bool scene_is_on_stack(struct scene *scene, const struct resident *resident)
{
    vec_each (frame, &scene->frames)
        if (text_equal((*frame)->object, resident->object->path))
            return true;
    const struct culprit *culprit = &scene->process->culprit;
    return culprit->known && !culprit->on_other_thread &&
           text_equal(culprit->constructor.object, resident->object->path);
}

bool scene_has_function(const struct scene *scene, const char *const *names)
{
    vec_each (frame, &scene->frames)
        for (const char *const *name = names; *name; name++)
            if (text_equal((*frame)->function, *name))
                return true;
    return false;
}

bool scene_is_global(struct scene *scene, uint64_t address)
{
    const struct resident *resident = scene_resident(scene, address);
    return resident && extent_holds(resident->writable, address) &&
           space_kind(scene->space, address) == MEMORY_DATA;
}

struct resident *scene_exporter(struct scene *scene, const char *name, GElf_Sym *symbol)
{
    vec_each (resident, &scene->residents)
        if (resident_exports(scene, resident, name, symbol))
            return resident;
    return NULL;
}

uint64_t scene_function_start(struct scene *scene, size_t frame)
{
    struct resident *resident = scene_frame_resident(scene, frame);
    if (!resident)
        return 0;
    uint64_t address = scene->frames.at[frame]->address - (frame > 0);
    uint64_t start = unwind_function_start(scene->space, address);
    if (start)
        return start;
    if (!resident->functions.count)
        resident->functions = functions_of(scene->scratch, &resident->binary);
    uint64_t bias = resident->object->bias;
    const struct extent *function = function_at(&resident->functions, address - bias);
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

uint64_t scene_hot_start(struct scene *scene, size_t frame)
{
    const struct resident *resident = scene_frame_resident(scene, frame);
    const char *function = scene->frames.at[frame]->function;
    if (!resident || !function || !strstr(function, ".cold"))
        return 0;
    uint64_t bias = resident->object->bias, start;
    struct cold_part part = {scene->scratch, scene_function_start(scene, frame) - bias, NULL};
    return symbols_each(&resident->binary, take_hot_name, &part) &&
                   symbols_find(&resident->binary, part.hot_name, &start)
               ? bias + start
               : 0;
}

struct code scene_code(struct scene *scene, uint64_t address, unsigned char *bytes)
{
    bool is_code = space_kind(scene->space, address) == MEMORY_CODE;
    size_t size = is_code ? space_read(scene->space, address, bytes, LONGEST_INSTRUCTION) : 0;
    return (struct code){bytes, size, address};
}

bool scene_decode(struct scene *scene, uint64_t address, struct instruction *instruction)
{
    unsigned char bytes[LONGEST_INSTRUCTION];
    struct code code = scene_code(scene, address, bytes);
    return instruction_decode(&code, scene->space->word_size, instruction);
}
