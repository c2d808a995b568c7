/* The part of NVML that the probe uses, declared here so that no toolkit is needed. All of it only
 * reads, and needs no root. */
#pragma once

#include "device.h"

struct nvml_memory {
    unsigned long long total, free, used;
};

/* Unlike the first version, it does not count what the driver reserves as used. */
struct nvml_memory_v2 {
    unsigned version;
    unsigned long long total, reserved, free, used;
};

/* The first version of the lists ends each entry after `bytes`. The third is like the second, but
 * comes last: driver 535 changed its layout for a while. */
struct nvml_process {
    unsigned pid;
    unsigned long long bytes; /* all ones if not known */
    unsigned gpu_instance, compute_instance;
};

/* Name without "nvml", parameters. A GPU's handle is a void pointer. */
#define NVML_ENTRY_POINTS(X)                                                                       \
    X(Init_v2, void)                                                                               \
    X(DeviceGetHandleByUUID, const char *, void **)                                                \
    X(DeviceGetHandleByPciBusId_v2, const char *, void **)                                         \
    X(DeviceGetMigMode, void *, unsigned *, unsigned *)                                            \
    X(DeviceGetMinorNumber, void *, unsigned *)                                                    \
    X(DeviceGetVirtualizationMode, void *, unsigned *)                                             \
    X(DeviceGetEccMode, void *, unsigned *, unsigned *)                                            \
    X(DeviceGetTotalEccErrors, void *, int, int, unsigned long long *)                             \
    X(DeviceGetRemappedRows, void *, unsigned *, unsigned *, unsigned *, unsigned *)               \
    X(DeviceGetRetiredPagesPendingStatus, void *, unsigned *)                                      \
    X(DeviceGetClockInfo, void *, int, unsigned *)                                                 \
    X(DeviceGetCurrentClocksEventReasons, void *, unsigned long long *)                            \
    X(DeviceGetCurrentClocksThrottleReasons, void *, unsigned long long *)                         \
    X(DeviceGetTemperature, void *, int, unsigned *)                                               \
    X(DeviceGetPowerUsage, void *, unsigned *)                                                     \
    X(DeviceGetEnforcedPowerLimit, void *, unsigned *)                                             \
    X(DeviceGetCurrPcieLinkGeneration, void *, unsigned *)                                         \
    X(DeviceGetCurrPcieLinkWidth, void *, unsigned *)                                              \
    X(DeviceGetMaxPcieLinkGeneration, void *, unsigned *)                                          \
    X(DeviceGetMaxPcieLinkWidth, void *, unsigned *)                                               \
    X(DeviceGetMemoryInfo, void *, struct nvml_memory *)                                           \
    X(DeviceGetMemoryInfo_v2, void *, struct nvml_memory_v2 *)

/* Of the processes of CUDA, of graphics, or of the clients of MPS. */
struct nvml_list {
    int (*read)(void *gpu, unsigned *count, void *entries);
    size_t entry_size;
};

enum { NVML_LISTS = 3 };

struct nvml {
    bool was_tried, works;
    struct nvml_list lists[NVML_LISTS];
#define NVML_MEMBER(name, ...) int (*(name))(__VA_ARGS__);
    NVML_ENTRY_POINTS(NVML_MEMBER)
#undef NVML_MEMBER
};

/* True if the entry point exists and succeeds. cudiag is told while the probe is in it. */
#define NVML_CALL(nvml, name, ...)                                                                 \
    ((nvml)->name && nvml_begin() && nvml_end((nvml)->name(__VA_ARGS__)))
bool nvml_begin(void);
bool nvml_end(int result);
/* Whether a call since the last of this has answered that its GPU is off the bus, or needs a reset.
 */
bool nvml_take_loss(void);

/* Either handle is NULL if NVML does not give it. */
struct nvml_gpu {
    const struct nvml *nvml;
    void *board;    /* the whole GPU */
    void *instance; /* whose memory CUDA uses: the board, or a MIG device on it */
    bool is_mig;
};

/* Begins a step for NVML, and opens it the first time. cudiag is told if that fails. */
struct nvml_gpu nvml_find(struct nvml *nvml, const struct device *device);
