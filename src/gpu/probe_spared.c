/* The largest holder is named, if its name is known. */
#include "gpu/probe_spared.h"

#include "base/text.h"

static const char *who_uses(struct arena *arena, const struct gpu_memory *memory)
{
    size_t count = memory->holders.count;
    const struct gpu_holder *first = memory->holders.at;
    if (!memory->known)
        return "another process is using it";
    if (!count)
        return arena_printf(
            arena,
            "another process may be using it (none is listed, but %s of its memory are in use)",
            text_size(arena, memory->used));
    if (!first->name)
        return arena_printf(arena, "another process is using it (%s of its memory)",
                            text_size(arena, memory->used));
    return arena_printf(arena, "%s (pid %d)%s using it", first->name, first->pid,
                        count > 1 ? arena_printf(arena, " and %zu more are", count - 1) : " is");
}

const char *probe_spared_reason(struct arena *arena, enum probe_spared why,
                                const struct gpu_memory *memory, const char *nvml_error)
{
    if (why == PROBE_SPARED_EXCLUSIVE)
        return "it is in exclusive mode, so the probe left it to the job";
    if (why == PROBE_SPARED_JOINED)
        return "another process began to use it, so the checks were broken off";
    if (why == PROBE_SPARED_IN_USE)
        return arena_printf(arena, "%s, so it was neither filled nor loaded",
                            who_uses(arena, memory));
    return arena_printf(arena,
                        "whether another process is using it cannot be told, so it was neither "
                        "filled nor loaded (NVML: %s)",
                        nvml_error ? nvml_error : "no answer for this GPU");
}
