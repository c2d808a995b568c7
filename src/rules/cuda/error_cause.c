/* An error is the node's fault or the program's by whether the probe meets it too. */
#include "rules/cuda/error_cause.h"

#include "base/text.h"
#include "model/cuda_setting.h"
#include "rules/cuda/memory/holders.h"
#include "rules/cuda/node/absence.h"

static bool is_start(const struct cuda_call *call)
{
    return text_equal(call->name, "cuInit") || text_starts(call->name, "cuCtxCreate") ||
           text_equal(call->name, "cuDevicePrimaryCtxRetain");
}

static bool has_restricted_mode(const struct cuda_failure *failure)
{
    const struct probe_device *device = cuda_device(failure->process, failure->probe);
    return device && device->compute_mode && !text_equal(device->compute_mode, "default");
}

/* The runtime hands the driver a kernel that it has never looked up. */
static bool is_unregistered(const struct cuda_call *call)
{
    return (call->constructor_object || call->before_main) && !call->kernel &&
           (call->result == CUDA_INVALID_SYMBOL || text_starts(call->name, "cuLaunch") ||
            text_starts(call->name, "cuFunc") || text_starts(call->name, "cuKernel") ||
            text_starts(call->name, "cuOccupancy"));
}

static bool was_forked(const struct cuda_failure *failure, const struct cuda_call *call)
{
    return call->pid || failure->use->inherited.name;
}

/* An error with no meaning of its own is the node's if it stops the probe as well. */
static enum cuda_cause node_or_other(const struct cuda_failure *failure,
                                     const struct cuda_call *call)
{
    const struct probe *probe = failure->probe;
    bool vague = call->result == CUDA_UNKNOWN || call->result == CUDA_OPERATING_SYSTEM ||
                 call->result == CUDA_NOT_INITIALIZED;
    if (probe->status == PROBE_FAILED && probe->fault.error == call->result)
        return is_start(call) || vague || failure->call_is_probes ? CAUSE_NODE : CAUSE_OTHER;
    return probe->status != PROBE_OK && vague && text_equal(call->name, "cuInit") ? CAUSE_NODE
                                                                                  : CAUSE_OTHER;
}

/* A driver takes an image that it does not know yet for an invalid one, or passes it over. */
static bool is_beyond_driver(const struct cuda_failure *failure, const struct cuda_call *call)
{
    bool unread = call->result == CUDA_INVALID_IMAGE || call->result == CUDA_INVALID_SOURCE ||
                  call->result == CUDA_NO_BINARY_FOR_GPU;
    return call->result == CUDA_LOADER_TOO_OLD ||
           (unread && !call->code.damaged &&
            device_code_beyond_driver(&call->code, &failure->setting));
}

static enum cuda_cause cause_of_code_error(const struct cuda_failure *failure,
                                           const struct cuda_call *call)
{
    enum fit fit = device_code_fit(&call->code, &failure->setting).best;
    if (failure->call_is_probes)
        return call->result == CUDA_JIT_DISABLED ? CAUSE_NONE : CAUSE_NODE;
    if (is_beyond_driver(failure, call))
        return CAUSE_NEW_IMAGE;
    if (call->result == CUDA_UNSUPPORTED_PTX_VERSION || fit == FIT_PTX_TOO_NEW)
        return CAUSE_NEW_PTX;
    return call->result == CUDA_NO_BINARY_FOR_GPU || call->result == CUDA_JIT_DISABLED ||
                   fit == FIT_NONE
               ? CAUSE_NO_IMAGE
               : CAUSE_OTHER;
}

static bool lacks_address_space(const struct cuda_failure *failure, const struct cuda_call *call)
{
    int64_t limit = cuda_address_limit(failure);
    return text_equal(call->name, "cuInit") ? limit > 0 || failure->use->address_sanitizer
                                            : limit > 0 && is_start(call);
}

static bool is_always_the_nodes(int error)
{
    return error == CUDA_DEVICE_UNAVAILABLE || error == CUDA_NOT_LICENSED ||
           error == CUDA_ECC_UNCORRECTABLE || error == CUDA_NVLINK_UNCORRECTABLE ||
           error == CUDA_JIT_COMPILER_NOT_FOUND || error == CUDA_SYSTEM_NOT_READY ||
           (error >= CUDA_MPS_FIRST && error <= CUDA_MPS_LAST);
}

enum cuda_cause cuda_cause_of(const struct cuda_failure *failure, const struct cuda_call *call)
{
    if (cuda_error_is_kernel_fault(call->result))
        return failure->call_is_probes ? CAUSE_NODE : CAUSE_KERNEL_FAULT;
    if (cuda_error_may_be_about_code(call->result))
        return cause_of_code_error(failure, call);
    switch (call->result) {
    case CUDA_OLD_STUB:
    case CUDA_STUB_LIBRARY:
        return CAUSE_STUB;
    case CUDA_REQUIRES_NEWER_DRIVER:
        return CAUSE_OLD_DRIVER;
    case CUDA_DRIVER_MISMATCH:
    case CUDA_COMPAT_NOT_SUPPORTED:
        return CAUSE_MISMATCH;
    case CUDA_NO_DEVICE:
        return cuda_absence_is_fault(failure) ? CAUSE_NODE : CAUSE_NO_DEVICE;
    case CUDA_INVALID_DEVICE:
        return is_start(call) && has_restricted_mode(failure) ? CAUSE_NODE : CAUSE_NO_DEVICE;
    case CUDA_OUT_OF_MEMORY:
        if (memory_was_held(failure, call))
            return CAUSE_MEMORY_HELD;
        return lacks_address_space(failure, call) ? CAUSE_ADDRESS_SPACE
                                                  : node_or_other(failure, call);
    case CUDA_NOT_INITIALIZED:
        return was_forked(failure, call) ? CAUSE_AFTER_FORK : node_or_other(failure, call);
    case CUDA_INVALID_HANDLE:
    case CUDA_INVALID_SYMBOL:
        return is_unregistered(call) ? CAUSE_BEFORE_MAIN : CAUSE_OTHER;
    default:
        return is_always_the_nodes(call->result) ? CAUSE_NODE : node_or_other(failure, call);
    }
}
