/* The driver's error codes, as far as the auditor and the rules tell them apart. */
#pragma once

#include <stdbool.h>

/* Stands for the call, when the runtime has logged a refusal of its own. */
#define CUDA_RUNTIME_LOG "cudart"

enum cuda_error {
    CUDA_OLD_STUB = -1, /* what stubs returned before they had a code of their own */
    CUDA_INVALID_VALUE = 1,
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_NOT_INITIALIZED = 3,
    CUDA_DEINITIALIZED = 4,
    CUDA_INVALID_CONFIGURATION = 9, /* the runtime's alone */
    CUDA_INVALID_SYMBOL = 13,       /* likewise */
    CUDA_STUB_LIBRARY = 34,
    CUDA_INSUFFICIENT_DRIVER = 35, /* the runtime's, for a libcuda that is absent or old */
    CUDA_REQUIRES_NEWER_DRIVER = 36,
    CUDA_DEVICE_UNAVAILABLE = 46,
    CUDA_INVALID_FUNCTION = 98, /* the runtime's */
    CUDA_NO_DEVICE = 100,
    CUDA_INVALID_DEVICE = 101,
    CUDA_NOT_LICENSED = 102,
    CUDA_INVALID_IMAGE = 200,
    CUDA_INVALID_CONTEXT = 201,
    CUDA_NO_BINARY_FOR_GPU = 209,
    CUDA_ECC_UNCORRECTABLE = 214,
    CUDA_INVALID_PTX = 218,
    CUDA_NVLINK_UNCORRECTABLE = 220,
    CUDA_JIT_COMPILER_NOT_FOUND = 221,
    CUDA_UNSUPPORTED_PTX_VERSION = 222,
    CUDA_JIT_DISABLED = 223,
    CUDA_CONTAINED = 226,
    CUDA_LOADER_TOO_OLD = 227,
    CUDA_INVALID_SOURCE = 300,
    CUDA_FILE_NOT_FOUND = 301,
    CUDA_OPERATING_SYSTEM = 304,
    CUDA_INVALID_HANDLE = 400,
    CUDA_NOT_FOUND = 500,
    CUDA_NOT_READY = 600,
    CUDA_ILLEGAL_ADDRESS = 700,
    CUDA_OUT_OF_RESOURCES = 701,
    CUDA_LAUNCH_TIMEOUT = 702,
    CUDA_ASSERT = 710,
    CUDA_HARDWARE_STACK_ERROR = 714,
    CUDA_ILLEGAL_INSTRUCTION = 715,
    CUDA_MISALIGNED_ADDRESS = 716,
    CUDA_LAUNCH_FAILED = 719,
    CUDA_TENSOR_MEMORY_LEAK = 721,
    CUDA_NOT_SUPPORTED = 801,
    CUDA_SYSTEM_NOT_READY = 802,
    CUDA_DRIVER_MISMATCH = 803,
    CUDA_COMPAT_NOT_SUPPORTED = 804,
    CUDA_MPS_FIRST = 805,
    CUDA_MPS_CLIENT_TERMINATED = 810,
    CUDA_MPS_LAST = 810,
    CUDA_CAPTURE_UNSUPPORTED = 900,
    CUDA_CAPTURE_INVALIDATED = 901,
    CUDA_CAPTURE_UNMATCHED = 903,
    CUDA_CAPTURE_UNJOINED = 904,
    CUDA_CAPTURE_IMPLICIT = 906,
    CUDA_CAPTURE_WRONG_THREAD = 908,
    CUDA_EXTERNAL_DEVICE = 911,
    CUDA_UNKNOWN = 999,
};

/* A kernel caused it, and whichever call came next reported it. */
static inline bool cuda_error_is_kernel_fault(int error)
{
    return error == CUDA_ILLEGAL_ADDRESS || error == CUDA_ASSERT || error == CUDA_CONTAINED ||
           error == CUDA_TENSOR_MEMORY_LEAK ||
           (error >= CUDA_HARDWARE_STACK_ERROR && error <= CUDA_LAUNCH_FAILED);
}

/* The driver has ended the context's work. */
static inline bool cuda_error_is_sticky(int error)
{
    return cuda_error_is_kernel_fault(error) || error == CUDA_LAUNCH_TIMEOUT ||
           error == CUDA_ECC_UNCORRECTABLE || error == CUDA_MPS_CLIENT_TERMINATED ||
           error == CUDA_EXTERNAL_DEVICE;
}

/* Every later call returns it too, so only the first tells anything. */
static inline bool cuda_error_lasts(int error)
{
    return cuda_error_is_sticky(error) || error == CUDA_NOT_INITIALIZED ||
           error == CUDA_STUB_LIBRARY || error == CUDA_NO_DEVICE || error == CUDA_OLD_STUB ||
           (error >= CUDA_SYSTEM_NOT_READY && error <= CUDA_COMPAT_NOT_SUPPORTED);
}

static inline bool cuda_error_is_about_code(int error)
{
    return error == CUDA_NO_BINARY_FOR_GPU || error == CUDA_UNSUPPORTED_PTX_VERSION ||
           error == CUDA_INVALID_PTX || error == CUDA_JIT_DISABLED || error == CUDA_INVALID_IMAGE ||
           error == CUDA_INVALID_SOURCE || error == CUDA_LOADER_TOO_OLD;
}

/* In relocatable device code for another GPU, each kernel is merely "not found". */
static inline bool cuda_error_may_be_about_code(int error)
{
    return cuda_error_is_about_code(error) || error == CUDA_NOT_FOUND;
}

static inline bool cuda_error_breaks_capture(int error)
{
    return error >= CUDA_CAPTURE_UNSUPPORTED && error <= CUDA_CAPTURE_WRONG_THREAD &&
           error != CUDA_CAPTURE_INVALIDATED;
}

/* "CUDA_ERROR_NO_DEVICE", or NULL. A stub or a broken driver cannot be asked. */
const char *cuda_error_name(int error);
