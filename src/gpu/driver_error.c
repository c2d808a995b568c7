/* Tells the errors that mean "nothing to test" from those that mean "broken", in plain words. */
#include "gpu/driver_error.h"

#include "base/text.h"

enum {
    OLD_STUB = -1, /* what stubs returned before they had a code of their own */
    OUT_OF_MEMORY = 2,
    STUB_LIBRARY = 34,
    DEVICE_UNAVAILABLE = 46,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    ECC_UNCORRECTABLE = 214,
    JIT_COMPILER_NOT_FOUND = 221,
    JIT_COMPILATION_DISABLED = 223,
    SYSTEM_NOT_READY = 802,
    SYSTEM_DRIVER_MISMATCH = 803,
    COMPAT_NOT_SUPPORTED = 804,
};

static const char *meaning_of_refusal(const char *compute_mode)
{
    if (text_equal(compute_mode, "prohibited"))
        return "the GPU's compute mode prohibits all use";
    if (text_starts(compute_mode, "exclusive"))
        return "the GPU is in exclusive mode, and another process probably holds it";
    return "the GPU is busy or unavailable";
}

static const char *meaning_of(int error, const struct probe_device *device)
{
    switch (error) {
    case OUT_OF_MEMORY:
        return device ? "the GPU's memory is full, or a limit on ours is too low"
                      : "a limit on address space (ulimit -v) or a sanitizer can cause this";
    case DEVICE_UNAVAILABLE:
    case INVALID_DEVICE:
        return device ? meaning_of_refusal(device->compute_mode) : NULL;
    case ECC_UNCORRECTABLE:
        return "the GPU's memory has a hardware fault";
    case JIT_COMPILER_NOT_FOUND:
        return "the driver's libnvidia-ptxjitcompiler.so.1 is missing";
    case JIT_COMPILATION_DISABLED:
        return "the kernel is PTX, whose compilation is turned off (CUDA_DISABLE_PTX_JIT)";
    case SYSTEM_NOT_READY:
        return "a service that the GPUs need, such as the fabric manager, is not running";
    case SYSTEM_DRIVER_MISMATCH:
    case COMPAT_NOT_SUPPORTED:
        return "this libcuda does not suit the kernel module";
    default:
        return NULL;
    }
}

const char *driver_no_device(struct arena *arena, const char *visible)
{
    if (!visible)
        return "the driver sees no GPU";
    return arena_printf(arena, "no GPU is visible with CUDA_VISIBLE_DEVICES=%s",
                        text_quote(arena, visible));
}

const char *driver_error_explain(struct arena *arena, struct probe_fault *fault,
                                 const char *libcuda, const struct probe_device *device,
                                 const char *visible)
{
    int error = fault->error;
    if (!device && (error == STUB_LIBRARY || error == OLD_STUB)) {
        fault->cause = PROBE_STUB_DRIVER;
        return arena_printf(arena, "%s is the toolkit's stub, not a driver", libcuda);
    }
    /* A GPU named twice in CUDA_VISIBLE_DEVICES gives INVALID_DEVICE. */
    if (!device && (error == NO_DEVICE || (error == INVALID_DEVICE && visible))) {
        fault->cause = PROBE_NO_DEVICE;
        return driver_no_device(arena, visible);
    }
    fault->cause = error == JIT_COMPILATION_DISABLED ? PROBE_JIT_DISABLED : PROBE_DRIVER_ERROR;
    const char *meaning = meaning_of(error, device);
    return arena_printf(arena, "%s returned %s (%d)%s%s", fault->call,
                        fault->error_name ? fault->error_name : "an unnamed error", error,
                        meaning ? ": " : "", meaning ? meaning : "");
}
