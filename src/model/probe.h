/* The result of the CUDA probe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

enum probe_status { PROBE_SKIPPED, PROBE_OK, PROBE_FAILED };

enum probe_cause {
    PROBE_NO_FAULT,
    /* These leave the question open: skipped. */
    PROBE_NOT_STARTED, /* the probe ended before it had touched the driver */
    PROBE_NO_DRIVER,
    PROBE_STUB_DRIVER,
    PROBE_NO_DEVICE,
    PROBE_JIT_DISABLED,
    PROBE_NOT_REACHED,
    PROBE_SPARED, /* left to the job, or to another process that may be using it */
    /* These answer it: failed. */
    PROBE_BAD_LIBRARY, /* libcuda does not load, or lacks an entry point */
    PROBE_DRIVER_ERROR,
    PROBE_CRASH, /* a signal, or a call of exit */
    PROBE_HANG,
    PROBE_WRONG_RESULT,
    PROBE_FAILED_CHECK, /* of --probe=full; the step is its name */
};

/* The first thing that went wrong, with the driver as a whole or with one GPU. */
struct probe_fault {
    enum probe_cause cause;
    const char *step;
    const char *call, *error_name;
    int error; /* the CUresult */
    int signal;
};

struct probe_step {
    const char *name;
    int64_t duration_ns;
};
struct probe_steps VEC(struct probe_step);

struct gpu_holder {
    int pid;                 /* 0 if not known: NVML's belongs to another PID namespace */
    const char *name, *user; /* NULL if not known */
    int64_t bytes;           /* -1 if not known */
};

/* By NVML, while the probe has no context. In a container, `used` may count processes that are not
 * among the holders. */
struct gpu_memory {
    bool known;
    int64_t total, used;
    struct VEC(struct gpu_holder) holders; /* largest first */
};

/* The names of the checks of --probe=full. */
#define CHECK_LOAD "load"
#define CHECK_LOAD_RATE "load-rate"
#define CHECK_THROTTLING "throttling"
#define CHECK_MEMORY "memory"
#define CHECK_MEMORY_BANDWIDTH "memory-bandwidth"
#define CHECK_REACHABLE "reachable"
#define CHECK_ECC "ecc"
#define CHECK_REMAPPED_ROWS "remapped-rows"
#define CHECK_HOST_COPIES "host-copies"
#define CHECK_HOST_TO_DEVICE "host-to-device"
#define CHECK_DEVICE_TO_HOST "device-to-host"
#define CHECK_PCIE_LINK "pcie-link"
#define CHECK_PEER_COPIES "peer-copies"
#define CHECK_PEER_BANDWIDTH "peer-bandwidth"

enum check_status { CHECK_NOT_DONE, CHECK_OK, CHECK_WARNING, CHECK_FAILED };

struct gpu_check {
    const char *name;
    enum check_status status;
    const char *summary;
    double value, expected; /* NaN where there is none */
    const char *setting;    /* of the GPU, if the value depends on one */
};

/* A copy to another GPU. */
struct gpu_peer {
    int ordinal;
    const char *route; /* "nvlink", "pcie", or "host" without peer access */
    double bytes_per_second;
    int64_t wrong_words;
};

struct probe_device {
    int ordinal;
    enum probe_status status;
    const char *reason; /* NULL if there is nothing to remark on */
    struct probe_fault fault;
    const char *name, *compute_capability, *bus_id, *compute_mode; /* NULL if not learnt */
    int multiprocessors;
    double peak_evals_per_second;                              /* NaN if not known */
    double relative_error, evals_per_second, fraction_of_peak; /* NaN if not measured */
    struct gpu_memory memory;
    struct VEC(struct gpu_check) checks;
    struct VEC(struct gpu_peer) peers;
    struct probe_steps steps;
};
struct probe_devices VEC(struct probe_device);

struct probe {
    bool attempted; /* false if nobody asked for it */
    bool full;
    int expected_gpus; /* 0 if no number was given */
    enum probe_status status;
    const char *reason;       /* NULL if ok */
    struct probe_fault fault; /* that of `reason`: the driver's, or one GPU's */
    const char *libcuda;      /* the file that was opened */
    const char *driver_version, *cuda_version;
    const char *nvml_error;   /* why NVML, when it was wanted, could not be asked */
    struct probe_steps steps; /* those that belong to no GPU */
    struct probe_devices devices;
    struct strings output; /* the last lines that the driver or the loader printed */
};

/* 10 * major + minor; 0 if not learnt. */
int probe_capability(const struct probe_device *device);
/* Of its GPUs. */
int probe_count(const struct probe *probe, enum probe_status status);
