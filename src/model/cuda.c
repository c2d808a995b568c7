/* Questions about a process's use of CUDA that collectors, rules and writers share. */
#include <string.h>

#include "base/text.h"
#include "model/process.h"

const char *cuda_variable(const struct process *process, const char *name)
{
    return strings_value(
        process->cuda.setups.count ? &process->cuda.variables : &process->environment, name);
}

bool cuda_variable_is_on(const struct process *process, const char *name)
{
    return text_equal(cuda_variable(process, name), "1");
}

const struct probe_device *cuda_device(const struct process *process, const struct probe *probe)
{
    static const char name[] = "CUDA_VISIBLE_DEVICES";
    size_t ordinal = process ? process->cuda.gpu : 0;
    const char *seen = process ? cuda_variable(process, name) : NULL;
    /* A program that sets the variable itself numbers the GPUs otherwise than the probe. */
    if (seen && !text_equal(seen, strings_value(&process->environment, name)))
        vec_each (device, &probe->devices)
            if (!text_equal(device->name, probe->devices.at->name))
                return NULL;
    return ordinal < probe->devices.count ? &probe->devices.at[ordinal] : NULL;
}

struct gpu_setting cuda_setting(const struct process *process, const struct probe *probe)
{
    const struct probe_device *device = cuda_device(process, probe);
    struct gpu_setting setting = {
        .capability = device ? cuda_version_parse(device->compute_capability, 10, 1) : 0,
        .driver_version = cuda_version_parse(probe->cuda_version, 1000, 10)};
    if (!process)
        return setting;
    if (process->cuda.capability)
        setting.capability = process->cuda.capability;
    if (process->cuda.driver_version)
        setting.driver_version = process->cuda.driver_version;
    setting.ptx_only = cuda_variable_is_on(process, "CUDA_FORCE_PTX_JIT");
    setting.no_ptx = cuda_variable_is_on(process, "CUDA_DISABLE_PTX_JIT");
    return setting;
}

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
    return cuda_is_driver(frame->object) ||
           (frame->object && text_starts(path_base(frame->object), "libcudart")) ||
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
