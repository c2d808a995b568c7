/* The part of the CUDA driver API that the probe uses, declared here so that no toolkit is needed.
 * Every entry point that it cannot do without has been there since CUDA 6.5. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DRIVER_OUT_OF_MEMORY = 2, DRIVER_DEVICE_UNAVAILABLE = 46, DRIVER_INVALID_DEVICE = 101 };

enum driver_attribute {
    DRIVER_CLOCK_KHZ = 13,
    DRIVER_MULTIPROCESSORS = 16,
    DRIVER_INTEGRATED = 18,
    DRIVER_COMPUTE_MODE = 20,
    DRIVER_MEMORY_KHZ = 36,
    DRIVER_BUS_BITS = 37,
    DRIVER_L2_BYTES = 38,
    DRIVER_MAJOR = 75,
    DRIVER_MINOR = 76
};

/* Name, suffix of the exported symbol, parameters. Handles are void pointers, and device addresses
 * uintptr_t. */
#define DRIVER_ENTRY_POINTS(X)                                                                     \
    X(cuInit, "", unsigned)                                                                        \
    X(cuDriverGetVersion, "", int *)                                                               \
    X(cuGetErrorName, "", int, const char **)                                                      \
    X(cuDeviceGetCount, "", int *)                                                                 \
    X(cuDeviceGet, "", int *, int)                                                                 \
    X(cuDeviceGetName, "", char *, int, int)                                                       \
    X(cuDeviceGetPCIBusId, "", char *, int, int)                                                   \
    X(cuDeviceGetUuid, "_v2", unsigned char *, int)                                                \
    X(cuDeviceGetAttribute, "", int *, int, int)                                                   \
    X(cuCtxCreate, "_v2", void **, unsigned, int)                                                  \
    X(cuCtxDestroy, "_v2", void *)                                                                 \
    X(cuCtxSetCurrent, "", void *)                                                                 \
    X(cuCtxEnablePeerAccess, "", void *, unsigned)                                                 \
    X(cuDeviceCanAccessPeer, "", int *, int, int)                                                  \
    X(cuDeviceGetP2PAttribute, "", int *, int, int, int)                                           \
    X(cuModuleLoadData, "", void **, const void *)                                                 \
    X(cuModuleGetFunction, "", void **, void *, const char *)                                      \
    X(cuModuleGetGlobal, "_v2", uintptr_t *, size_t *, void *, const char *)                       \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, "", int *, void *, int, size_t)                 \
    X(cuMemAlloc, "_v2", uintptr_t *, size_t)                                                      \
    X(cuMemFree, "_v2", uintptr_t)                                                                 \
    X(cuMemGetInfo, "_v2", size_t *, size_t *)                                                     \
    X(cuMemAllocHost, "_v2", void **, size_t)                                                      \
    X(cuMemFreeHost, "", void *)                                                                   \
    X(cuMemsetD8, "_v2", uintptr_t, unsigned char, size_t)                                         \
    X(cuMemcpyHtoD, "_v2", uintptr_t, const void *, size_t)                                        \
    X(cuMemcpyDtoH, "_v2", void *, uintptr_t, size_t)                                              \
    X(cuMemcpyDtoD, "_v2", uintptr_t, uintptr_t, size_t)                                           \
    X(cuMemcpyHtoDAsync, "_v2", uintptr_t, const void *, size_t, void *)                           \
    X(cuMemcpyDtoHAsync, "_v2", void *, uintptr_t, size_t, void *)                                 \
    X(cuMemcpyPeer, "", uintptr_t, void *, uintptr_t, void *, size_t)                              \
    X(cuLaunchKernel, "", void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,      \
      unsigned, void *, void **, void **)                                                          \
    X(cuEventCreate, "", void **, unsigned)                                                        \
    X(cuEventRecord, "", void *, void *)                                                           \
    X(cuEventSynchronize, "", void *)                                                              \
    X(cuEventElapsedTime, "", float *, void *, void *)

struct driver {
    void *library;
    const char *call; /* the latest DRIVER_CALL */
    int result;       /* its CUresult; 0 also if the library lacks that call */
#define DRIVER_MEMBER(name, suffix, ...) int (*(name))(__VA_ARGS__);
    DRIVER_ENTRY_POINTS(DRIVER_MEMBER)
#undef DRIVER_MEMBER
};

/* True if the entry point exists and succeeds. A missing one fails only when it is needed, so that
 * an old driver still shows how far it gets. */
#define DRIVER_CALL(driver, name, ...)                                                             \
    (driver_begin(driver, #name, (driver)->name != NULL) &&                                        \
     driver_end(driver, (driver)->name(__VA_ARGS__)))
bool driver_begin(struct driver *driver, const char *call, bool exists);
bool driver_end(struct driver *driver, int result);

/* On failure, dlerror says why. */
bool driver_open(struct driver *driver, const char *path);

/* The CUDA_ERROR_ name of the latest result; empty if the driver has none. */
const char *driver_error_name(const struct driver *driver);
