/* All of this is read from the files, so it holds for a process that the auditor never entered. */
#include "gpu/objects.h"

#include <string.h>

#include "base/text.h"
#include "elf/cuda_traits.h"
#include "elf/fatbin.h"
#include "model/known_object.h"

static bool opens_shadow_gap(const char *options)
{
    return options &&
           (strstr(options, "protect_shadow_gap=0") || strstr(options, "protect_shadow_gap=f") ||
            strstr(options, "protect_shadow_gap=no"));
}

void gpu_objects_classify(struct process *process, const struct strings *paths)
{
    struct cuda_use *cuda = &process->cuda;
    bool sanitized = false, open = false;
    vec_each (path, paths) {
        AUTO_BINARY(binary);
        GElf_Shdr header;
        if (!binary_open(&binary, *path, process->root))
            continue;
        cuda->used |=
            cuda_traits_needs_cuda(&binary) || binary_section(&binary, ".nv_fatbin", &header);
        sanitized |= known_object_is(*path, KNOWN_ASAN);
        if (path != paths->at)
            continue;
        cuda->used |= cuda_traits_runtime_version(&binary) != 0;
        sanitized |= cuda_traits_has_address_sanitizer(&binary);
        open = sanitized && binary_holds_text(&binary, "protect_shadow_gap=0");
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
static bool may_hold_runtime(const struct process *process, const struct binary *binary,
                             const char *path)
{
    GElf_Shdr header;
    if (process->audited)
        return opened_driver(process, path);
    return text_equal(path, process->path) || known_object_is(path, KNOWN_CUDA_RUNTIME) ||
           binary_section(binary, ".nv_fatbin", &header);
}

void gpu_objects_find_runtime(struct arena *arena, struct process *process,
                              const struct strings *paths)
{
    vec_each (path, paths) {
        AUTO_BINARY(binary);
        if (!binary_open(&binary, *path, process->root) ||
            !may_hold_runtime(process, &binary, *path))
            continue;
        int version = cuda_traits_runtime_version(&binary);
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
        AUTO_BINARY(binary);
        struct device_code code = {0};
        if (!known_object_is(*path, KNOWN_CUDA_DRIVER) &&
            binary_open(&binary, *path, process->root))
            fatbin_read_all(arena, &binary, &code);
        if (!code.groups.count && !code.incomplete)
            continue;
        code.object = arena_strdup(arena, *path);
        vec_add(arena, &process->cuda.code, code);
    }
}
