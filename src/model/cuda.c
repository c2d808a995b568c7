/* Which frames are CUDA's own, and what a kernel is called. */
#include "model/cuda.h"

#include <string.h>

#include "base/text.h"
#include "model/known_object.h"

static bool is_runtime_entry(const char *function)
{
    return text_starts(function, "cuda") && function[4] >= 'A' && function[4] <= 'Z' &&
           !strchr(function, '(');
}

/* The driver, the runtime, and the code that nvcc writes around a launch. */
static bool is_cuda_frame(const struct frame *frame)
{
    static const char *const stems[] = {"libcudart_static_",
                                        "__cudart",
                                        "cudart::",
                                        "__cuda",
                                        "__device_stub",
                                        "cudaError cuda",
                                        "__wrapper__device_stub",
                                        NULL};
    return known_object_is(frame->object, KNOWN_CUDA_DRIVER | KNOWN_CUDA_RUNTIME) ||
           text_starts_any(frame->function, stems);
}

const char *cuda_mark_runtime_frames(struct frames *frames)
{
    const char *entry = NULL;
    bool innermost = true;
    vec_each (frame, frames) {
        if (innermost && is_runtime_entry(frame->function))
            entry = frame->function;
        frame->in_runtime |= is_cuda_frame(frame) || (innermost && entry);
        innermost &= !entry && (frame->in_runtime || !frame->function);
    }
    return entry;
}

const char *cuda_kernel_words(struct arena *arena, const char *name,
                              const struct cuda_kernel *kernel)
{
    if (!name)
        return kernel->in_graph ? "work in a graph, whose names were not kept"
                                : "an unnamed kernel";
    return kernel->in_graph ? arena_printf(arena, "%s, in a graph", name) : name;
}

bool cuda_names_gpu(const char *list)
{
    return text_starts(list, "GPU-") || text_starts(list, "MIG-") ||
           (list && *list >= '0' && *list <= '9');
}
