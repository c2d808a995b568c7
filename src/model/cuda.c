/* Which objects and frames are CUDA's own. */
#include "model/cuda.h"

#include <string.h>

#include "base/text.h"
#include "model/known_object.h"

bool cuda_is_driver(const char *path)
{
    return path && text_starts(path_base(path), "libcuda.so");
}

bool cuda_is_vendor_library(const char *path)
{
    static const char *const stems[] = {
        "libcublas",   "libcudnn", "libcufft",    "libcufile",  "libcupti",     "libcurand",
        "libcusolver", "libnccl",  "libcusparse", "libnpp",     "libcutensor",  "libnvjpeg",
        "libnvshmem",  "libnvrtc", "libnvinfer",  "libnvidia-", "libnvJitLink", NULL};
    return path && text_starts_any(path_base(path), stems);
}

const char *cuda_family_of(const char *path)
{
    static const struct {
        const char *stem, *family;
    } members[] = {
        {"libcudnn.so", "cuDNN"},         {"libcudnn_", "cuDNN"},
        {"libcublas.so", "cuBLAS"},       {"libcublasLt.so", "cuBLAS"},
        {"libnvJitLink.so", "nvJitLink"}, {"libcusparse.so", "nvJitLink"},
        {"libnccl.so", "NCCL"},
    };
    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (text_starts(path_base(path), members[i].stem))
            return members[i].family;
    return NULL;
}

static bool is_runtime_entry(const char *function)
{
    return text_starts(function, "cuda") && function[4] >= 'A' && function[4] <= 'Z' &&
           !strchr(function, '(');
}

/* The driver, the runtime, and the code that nvcc writes around a launch. */
static bool is_plumbing(const struct frame *frame)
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

const char *cuda_mark_plumbing(struct frames *frames)
{
    const char *entry = NULL;
    bool innermost = true;
    vec_each (frame, frames) {
        if (innermost && is_runtime_entry(frame->function))
            entry = frame->function;
        frame->in_runtime |= is_plumbing(frame) || (innermost && entry);
        innermost &= !entry && (frame->in_runtime || !frame->function);
    }
    return entry;
}
