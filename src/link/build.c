/* A runtime that is linked in is known by its symbols, or by strings that survive strip. */
#include "link/build.h"

#include <string.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/text.h"
#include "elf/dynamic.h"
#include "elf/symbols.h"

enum { COMPILER_LIMIT = 8, NAME_LIMIT = 160 };

static struct strings compilers_of(struct arena *arena, const struct binary *binary)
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

/* A copy of the first string in the section that starts with `text`, from there on. */
static const char *string_in(struct arena *arena, const struct binary *binary, const char *section,
                             const char *text)
{
    GElf_Shdr header;
    const Elf_Data *data = elf_rawdata(binary_section(binary, section, &header), NULL);
    const char *start = data ? data->d_buf : NULL;
    const char *found = start ? memmem(start, data->d_size, text, strlen(text)) : NULL;
    return found ? arena_strndup(arena, found, MIN(start + data->d_size - found, NAME_LIMIT))
                 : NULL;
}

bool build_is_intel_runtime(const char *library)
{
    static const char *const stems[] = {"libimf.", "libsvml.",  "libintlc.", "libirng.",
                                        "libirc.", "libifcore", "libifport", NULL};
    return text_starts_any(path_base(library), stems);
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
        const char *name = path_base(*library);
        build->links_driver |= text_starts(name, "libcuda.so");
        if (text_starts(name, "libcudart"))
            build->cudart = LINK_FORM_SHARED;
        if (text_starts(name, "libstdc++"))
            build->libstdcxx = LINK_FORM_SHARED;
        if (build_is_intel_runtime(name))
            build->intel_runtime = LINK_FORM_SHARED;
    }
}

static void find_static(struct arena *arena, const struct binary *binary, struct build *build)
{
    bool by_intel = strstr(strings_join(arena, &build->compilers, " "), "Intel(R) ");
    if (!build->cudart && string_in(arena, binary, ".rodata", "cudaErrorInsufficientDriver") &&
        string_in(arena, binary, ".rodata", "libcuda.so"))
        build->cudart = LINK_FORM_STATIC;
    if (!build->libstdcxx && string_in(arena, binary, ".rodata", "terminate called recursively"))
        build->libstdcxx = LINK_FORM_STATIC;
    if (!build->intel_runtime && (by_intel || symbols_each(binary, is_intel_symbol, NULL)))
        build->intel_runtime = LINK_FORM_STATIC;
}

/* `by` may be NULL, for any caller. */
static bool opens_driver(const struct process *process, const char *by)
{
    vec_each (call, &process->calls)
        if (call->kind == CALL_DLOPEN && (!by || text_equal(call->caller, by)) &&
            text_starts(path_base(call->text), "libcuda.so"))
            return true;
    return false;
}

static bool has_object(const struct process *process, const char *stem)
{
    vec_each (object, &process->objects)
        if (text_starts(path_base(object->path), stem))
            return true;
    return false;
}

static struct strings modes_like(struct arena *arena, const struct process *process)
{
    const struct build *build = &process->build;
    bool calls_driver =
        build->links_driver || (!build->cudart && opens_driver(process, process->path));
    bool uses_cuda = opens_driver(process, NULL) || has_object(process, "libcuda.so") ||
                     has_object(process, "libcudart");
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
    if (!binary_open(&binary, process->path, NULL))
        return;
    build->compilers = compilers_of(arena, &binary);
    const char *nvcc = string_in(arena, &binary, ".nv_fatbin", "Cuda compilation tools");
    if (nvcc)
        vec_add(arena, &build->compilers, arena_printf(arena, "nvcc: %s", nvcc));
    find_shared(arena, &binary, build);
    find_static(arena, &binary, build);
    build->modes = modes_like(arena, process);
}

/* Without -sox, classic ICC signs only its debug information; but it makes main call into libirc.
 * So does ifort, whose programs have MAIN__, and so can icx, which always signs. */
static const char *classic_compiler(struct arena *arena, const struct binary *binary, bool thorough)
{
    static const char entry[] = "__intel_new_feature_proc_init";
    struct strings compilers = compilers_of(arena, binary);
    struct dynamic dynamic;
    vec_each (compiler, &compilers)
        if (text_starts(*compiler, "Intel(R) C") && !strstr(*compiler, "oneAPI"))
            return *compiler;
    if (!thorough || strstr(strings_join(arena, &compilers, " "), "Intel(R) "))
        return NULL;
    const char *producer = string_in(arena, binary, ".debug_str", "Intel(R) C");
    if (producer && strstr(producer, " Compiler "))
        return producer;
    dynamic_open(&dynamic, binary);
    bool calls_libirc = symbols_find(binary, entry, NULL) || dynamic_imports(&dynamic, entry);
    return calls_libirc && !symbols_find(binary, "MAIN__", NULL) ? "Intel's start-up code" : NULL;
}

/* The calls of cublas.h that take a cuDoubleComplex by value. No _v2 call does. */
static struct strings legacy_calls(struct arena *arena, const struct binary *binary)
{
    static const char *const routines[] = {
        "scal", "axpy", "rot",  "rotg", "gemv",  "gbmv",  "hemv", "hbmv", "hpmv", "geru", "gerc",
        "her2", "hpr2", "gemm", "syrk", "syr2k", "her2k", "symm", "hemm", "trsm", "trmm"};
    struct strings calls = {0};
    struct dynamic dynamic;
    dynamic_open(&dynamic, binary);
    for (size_t i = 0; i < COUNT_OF(routines); i++) {
        const char *name = arena_printf(arena, "cublasZ%s", routines[i]);
        if (dynamic_imports(&dynamic, name))
            vec_add(arena, &calls, name);
    }
    return calls;
}

static void examine_caller(struct arena *arena, const char *path, bool thorough,
                           struct build *build)
{
    AUTO_BINARY(binary);
    SCRATCH_ARENA(scratch);
    if (!binary_open(&binary, path, NULL))
        return;
    if (!(thorough ? string_in(&scratch, &binary, ".dynstr", "cublasZ")
                   : classic_compiler(&scratch, &binary, false)))
        return;
    struct legacy_caller caller = {path, .calls = legacy_calls(arena, &binary)};
    if (caller.calls.count && (caller.compiler = classic_compiler(arena, &binary, true)))
        vec_add(arena, &build->legacy_callers, caller);
}

void build_find_legacy_callers(struct arena *arena, struct process *process)
{
    bool has_cublas = has_object(process, "libcublas");
    examine_caller(arena, process->path, has_cublas, &process->build);
    vec_each (object, &process->objects)
        if (has_cublas && !file_same(object->path, process->path))
            examine_caller(arena, object->path, true, &process->build);
}
