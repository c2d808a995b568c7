/* All of this is read from the files, so it holds for a process that the auditor never entered. */
#include "gpu/objects.h"

#include <string.h>

#include "base/text.h"
#include "elf/cuda_traits.h"
#include "elf/fatbin.h"
#include "ldso/file_cache.h"
#include "model/known_object.h"

/* What one file tells. The costly parts are read when they are first asked for. */
struct gpu_traits {
    struct arena *arena;
    const char *path;
    const struct root *root;
    bool needs_cuda, has_fatbins, knows_runtime, knows_code;
    int runtime_version;
    struct device_code code;
};

static struct gpu_traits *new_traits(struct arena *arena, const struct root *root, const char *path)
{
    AUTO_BINARY(binary);
    GElf_Shdr header;
    struct gpu_traits *traits = arena_alloc(arena, sizeof *traits);
    *traits = (struct gpu_traits){arena, arena_strdup(arena, path), .root = root};
    if (binary_open(&binary, path, root)) {
        traits->needs_cuda = cuda_traits_needs_cuda(&binary);
        traits->has_fatbins = binary_section(&binary, ".nv_fatbin", &header);
    }
    return traits;
}

/* The processes of a scan share them. */
static struct gpu_traits *traits_of(struct arena *arena, const struct process *process,
                                    const char *path)
{
    struct library *file = process->files ? file_cache_get(process->files, path) : NULL;
    if (!file || !file->identity)
        return new_traits(arena, process->root, path);
    if (!file->gpu_traits)
        file->gpu_traits = new_traits(process->files->arena, process->root, path);
    return file->gpu_traits;
}

static int runtime_version_of(struct gpu_traits *traits)
{
    AUTO_BINARY(binary);
    if (!traits->knows_runtime && binary_open(&binary, traits->path, traits->root))
        traits->runtime_version = cuda_traits_runtime_version(&binary);
    traits->knows_runtime = true;
    return traits->runtime_version;
}

static struct device_code code_of(struct gpu_traits *traits)
{
    AUTO_BINARY(binary);
    if (!traits->knows_code && binary_open(&binary, traits->path, traits->root))
        fatbin_read_all(traits->arena, &binary, &traits->code);
    traits->knows_code = true;
    return traits->code;
}

static bool opens_shadow_gap(const char *options)
{
    return options &&
           (strstr(options, "protect_shadow_gap=0") || strstr(options, "protect_shadow_gap=f") ||
            strstr(options, "protect_shadow_gap=no"));
}

void gpu_objects_classify(struct process *process, const struct strings *paths)
{
    SCRATCH_ARENA(scratch);
    AUTO_BINARY(program);
    struct cuda_use *cuda = &process->cuda;
    bool sanitized = false, open = false;
    vec_each (path, paths) {
        const struct gpu_traits *traits = traits_of(&scratch, process, *path);
        cuda->used |= traits->needs_cuda || traits->has_fatbins;
        sanitized |= known_object_is(*path, KNOWN_ASAN);
    }
    if (!cuda->used && paths->count)
        cuda->used = runtime_version_of(traits_of(&scratch, process, *paths->at)) != 0;
    if (cuda->used && paths->count && binary_open(&program, *paths->at, process->root)) {
        bool has_own = cuda_traits_has_address_sanitizer(&program);
        sanitized |= has_own;
        open = has_own && binary_holds_text(&program, "protect_shadow_gap=0");
    }
    cuda->address_sanitizer = cuda->used && sanitized;
    cuda->shadow_gap_open =
        cuda->address_sanitizer &&
        (open || opens_shadow_gap(strings_value(&process->environment, "ASAN_OPTIONS")));
}

static bool opened_driver(const struct process *process, const char *path)
{
    vec_each (call, &process->calls)
        if (call->kind == CALL_DLOPEN && known_object_is(call->text, KNOWN_CUDA_DRIVER) &&
            text_equal(call->caller, path))
            return true;
    return false;
}

/* Each library may carry a runtime of its own. One that never ran is not in the way. */
static bool may_hold_runtime(const struct process *process, const struct gpu_traits *traits,
                             const char *path)
{
    if (process->audited)
        return opened_driver(process, path);
    return text_equal(path, process->path) || known_object_is(path, KNOWN_CUDA_RUNTIME) ||
           traits->has_fatbins;
}

void gpu_objects_find_runtime(struct arena *arena, struct process *process,
                              const struct strings *paths)
{
    SCRATCH_ARENA(scratch);
    vec_each (path, paths) {
        struct gpu_traits *traits = traits_of(&scratch, process, *path);
        int version = may_hold_runtime(process, traits, *path) ? runtime_version_of(traits) : 0;
        if (version > process->cuda.runtime_version) {
            process->cuda.runtime_version = version;
            process->cuda.runtime_object = arena_strdup(arena, *path);
        }
    }
}

void gpu_objects_read_code(struct arena *arena, struct process *process,
                           const struct strings *paths)
{
    vec_each (path, paths) {
        if (known_object_is(*path, KNOWN_CUDA_DRIVER))
            continue;
        struct device_code code = code_of(traits_of(arena, process, *path));
        if (!code.groups.count && !code.incomplete)
            continue;
        code.object = arena_strdup(arena, *path);
        vec_add(arena, &process->cuda.code, code);
    }
}
