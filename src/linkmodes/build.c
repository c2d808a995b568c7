/* A runtime that is linked in is known by its symbols, or by strings that survive strip. */
#include "linkmodes/build.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "elf/dynamic.h"
#include "elf/symbols.h"
#include "model/known_object.h"

enum { COMPILER_LIMIT = 8, NAME_LIMIT = 160 };

struct strings build_compilers(struct arena *arena, const struct binary *binary)
{
    struct strings compilers = {0};
    GElf_Shdr header;
    const Elf_Data *data = elf_rawdata(binary_section(binary, ".comment", &header), NULL);
    const char *text = data ? data->d_buf : NULL;
    for (size_t at = 0; text && at < data->d_size;
         at += strnlen(text + at, data->d_size - at) + 1) {
        const char *entry = arena_strndup(arena, text + at, MIN(data->d_size - at, NAME_LIMIT));
        bool has_room = compilers.count < COMPILER_LIMIT;
        const char *intel = strstr(entry, "Intel(R) ");
        /* Classic ICC adds each file's name and flags. */
        if (intel)
            entry = arena_strndup(arena, intel, strcspn(intel, ":"));
        if (*entry && !strings_contain(&compilers, entry) &&
            (has_room || (intel && compilers.count < 2 * COMPILER_LIMIT)))
            vec_add(arena, &compilers, entry);
    }
    return compilers;
}

const char *build_string_in(struct arena *arena, const struct binary *binary, const char *section,
                            const char *text)
{
    GElf_Shdr header;
    const Elf_Data *data = elf_rawdata(binary_section(binary, section, &header), NULL);
    const char *start = data ? data->d_buf : NULL;
    const char *found = start ? memmem(start, data->d_size, text, strlen(text)) : NULL;
    return found ? arena_strndup(arena, found, MIN(start + data->d_size - found, NAME_LIMIT))
                 : NULL;
}

static bool is_intel_symbol(const char *name, const GElf_Sym *symbol, void *context)
{
    static const char *const prefixes[] = {"__intel_", "_intel_fast_", "__svml_", NULL};
    (void)symbol, (void)context;
    return text_starts_any(name, prefixes);
}

static void find_shared(struct arena *arena, const struct binary *binary, struct build *build)
{
    struct dynamic dynamic;
    dynamic_open(&dynamic, binary);
    struct strings needed = dynamic_strings(arena, &dynamic, DT_NEEDED);
    vec_each (library, &needed) {
        build->links_driver |= known_object_is(*library, KNOWN_CUDA_DRIVER);
        if (known_object_is(*library, KNOWN_CUDA_RUNTIME))
            build->cudart = LINK_FORM_SHARED;
        if (known_object_is(*library, KNOWN_LIBSTDCXX))
            build->libstdcxx = LINK_FORM_SHARED;
        if (known_object_is(*library, KNOWN_INTEL_RUNTIME))
            build->intel_runtime = LINK_FORM_SHARED;
    }
}

static void find_static(struct arena *arena, const struct binary *binary, struct build *build)
{
    bool by_intel = strstr(strings_join(arena, &build->compilers, " "), "Intel(R) ");
    if (!build->cudart &&
        build_string_in(arena, binary, ".rodata", "cudaErrorInsufficientDriver") &&
        build_string_in(arena, binary, ".rodata", "libcuda.so"))
        build->cudart = LINK_FORM_STATIC;
    if (!build->libstdcxx &&
        build_string_in(arena, binary, ".rodata", "terminate called recursively"))
        build->libstdcxx = LINK_FORM_STATIC;
    if (!build->intel_runtime && (by_intel || symbols_each(binary, is_intel_symbol, NULL)))
        build->intel_runtime = LINK_FORM_STATIC;
}

/* `by` may be NULL, for any caller. */
static bool opens_driver(const struct process *process, const char *by)
{
    vec_each (call, &process->calls)
        if (call->kind == CALL_DLOPEN && (!by || text_equal(call->caller, by)) &&
            known_object_is(call->text, KNOWN_CUDA_DRIVER))
            return true;
    return false;
}

static struct strings modes_like(struct arena *arena, const struct process *process)
{
    const struct build *build = &process->build;
    bool calls_driver =
        build->links_driver || (!build->cudart && opens_driver(process, process->path));
    bool uses_cuda = opens_driver(process, NULL) ||
                     process_has_known(process, KNOWN_CUDA_DRIVER | KNOWN_CUDA_RUNTIME);
    const struct {
        const char *mode;
        bool matches;
    } modes[] = {
        {"driver-api", calls_driver},
        {"cudart-shared", build->cudart == LINK_FORM_SHARED},
        {"cudart-static", build->cudart == LINK_FORM_STATIC},
        {"static-libstdc++", build->libstdcxx == LINK_FORM_STATIC},
        {"shared-library", uses_cuda && !calls_driver && !build->cudart},
        {"shared-as-program", process->image.kind == IMAGE_LIBRARY && process->image.defines_main},
        {"static-intel", build->intel_runtime == LINK_FORM_STATIC},
        {"shared-intel", build->intel_runtime == LINK_FORM_SHARED},
        {"fully-static", process->image.kind == IMAGE_STATIC},
    };
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        if (modes[i].matches)
            vec_add(arena, &names, modes[i].mode);
    return names;
}

void build_describe(struct arena *arena, struct process *process)
{
    AUTO_BINARY(binary);
    struct build *build = &process->build;
    if (!binary_open(&binary, process->path, process->root))
        return;
    build->compilers = build_compilers(arena, &binary);
    const char *nvcc = build_string_in(arena, &binary, ".nv_fatbin", "Cuda compilation tools");
    if (nvcc)
        vec_add(arena, &build->compilers, arena_printf(arena, "nvcc: %s", nvcc));
    find_shared(arena, &binary, build);
    find_static(arena, &binary, build);
    build->modes = modes_like(arena, process);
}
