/* The records that cudiag-probe sends to cudiag. They have a descriptor to themselves, since
 * drivers and preloaded libraries print what they like. */
#pragma once

#include <stdint.h>

/* If it is set, a GPU that admits one process only is left to the job. */
#define PROBE_SPARE_VARIABLE "CUDIAG_PROBE_SPARE_EXCLUSIVE"

/* A crash or a hang in a step of this name, or in a call of NVML within another step, is NVML's,
 * and says nothing of the GPU. */
#define PROBE_NVML_STEP "nvml"

enum probe_task_kind {
    PROBE_TASK_GRIDS,  /* the plain probe of each GPU, from one on */
    PROBE_TASK_COUNT,  /* only counts the GPUs */
    PROBE_TASK_CHECKS, /* of --probe=full, on one GPU */
    PROBE_TASK_COPIES, /* of --probe=full, among some GPUs and the host */
};

/* When the probe asks who holds a GPU's memory. */
enum probe_nvml_use { PROBE_NVML_NEVER, PROBE_NVML_IF_REFUSED, PROBE_NVML_ALWAYS };

enum {
    PROBE_DEVICE_LIMIT = 1024,
    PROBE_WIRE_FD = 3,
    PROBE_WIRE_MAGIC = 0x63647005 /* the low byte counts changes of layout */
};

enum probe_spared {
    PROBE_SPARED_EXCLUSIVE,
    PROBE_SPARED_IN_USE,
    PROBE_SPARED_USE_UNKNOWN,
    PROBE_SPARED_JOINED, /* another process came during the checks */
};

enum peer_route { ROUTE_HOST, ROUTE_PCIE, ROUTE_NVLINK };

/* What --probe=full reads or measures. Rates are per second, and what is wrong is counted in 64-bit
 * words. One that cannot be had is not sent. */
enum probe_reading {
    READING_IS_INTEGRATED,
    READING_IS_PARTITION, /* MIG, or a virtual GPU */
    READING_IS_PASSED_THROUGH,
    READING_IS_LOST, /* to NVML */
    READING_FREE_BYTES,
    READING_FILLED_BYTES,
    READING_MEMORY_WRONG,
    READING_MEMORY_RATE,
    READING_MEMORY_PEAK,
    READING_LOAD_GRIDS,
    READING_LOAD_SECONDS,
    READING_LOAD_WRONG,
    READING_LOAD_RATE,
    READING_CLOCK_MHZ,
    READING_RATED_MHZ,
    READING_CLOCK_REASONS, /* NVML's bits */
    READING_CELSIUS,
    READING_WATTS,
    READING_WATTS_LIMIT,
    READING_ECC_IS_ON,
    READING_ECC_CORRECTED,
    READING_ECC_UNCORRECTED,
    READING_ROWS_REMAPPED,
    READING_REPAIR_IS_PENDING,
    READING_REPAIR_HAS_FAILED,
    READING_TO_DEVICE_RATE,
    READING_TO_HOST_RATE,
    READING_HOST_WRONG,
    READING_LINK_GENERATION,
    READING_LINK_WIDTH,
    READING_MOST_LINK_GENERATION,
    READING_MOST_LINK_WIDTH,
    READING_COPIES_ARE_DONE,
    READING_KINDS
};

enum probe_record_kind {
    PROBE_RECORD_STEP,       /* a step begins and the last ends; text: its name */
    PROBE_RECORD_UNLOADABLE, /* text: dlerror's */
    PROBE_RECORD_LIBRARY,    /* text: libcuda's path, with links resolved */
    PROBE_RECORD_VERSION,    /* number: 1000 * major + 10 * minor of CUDA */
    PROBE_RECORD_COUNT,      /* number: visible GPUs */
    PROBE_RECORD_DEVICE,     /* identity; text: the GPU's name */
    PROBE_RECORD_NO_NVML,    /* text: why */
    PROBE_RECORD_IN_NVML,    /* number: 1 before a call of it, 0 after */
    PROBE_RECORD_HOLDER,     /* holder */
    PROBE_RECORD_MEMORY,     /* memory; it follows the GPU's last holder */
    PROBE_RECORD_SPARED,     /* number: an enum probe_spared */
    PROBE_RECORD_READING,    /* reading */
    PROBE_RECORD_COPY_TO,    /* number: the GPU that this step copies to */
    PROBE_RECORD_PEER,       /* peer: a copy from this GPU */
    PROBE_RECORD_RESULT,     /* result */
    PROBE_RECORD_MISSING,    /* text: an entry point that libcuda lacks */
    PROBE_RECORD_ERROR,      /* error; text: the call that returned it */
    PROBE_RECORD_END,        /* only the exit is left */
};

/* Smaller than PIPE_BUF, so that it arrives whole or not at all. */
struct probe_record {
    uint32_t magic;
    uint32_t kind;
    int32_t device;  /* ordinal; -1 for the driver as a whole */
    int64_t time_ns; /* CLOCK_MONOTONIC */
    union {
        int32_t number;
        struct {
            int32_t major, minor, multiprocessors, compute_mode;
            double peak; /* evaluations per second; 0 if unknown */
            char bus_id[32];
        } identity;
        struct {
            int32_t pid;
            int64_t bytes; /* -1 if not known */
        } holder;
        struct {
            int64_t total, used;
            int32_t minor; /* the N of /dev/nvidiaN; -1 if not known */
        } memory;
        struct {
            uint32_t which;
            double value;
        } reading;
        struct {
            int32_t ordinal;
            uint32_t route;
            double bytes_per_second, wrong_words;
        } peer;
        struct {
            int64_t points, invalid_points;
            double relative_error, error_limit, evals_per_second;
        } result;
        struct {
            int32_t code;
            char name[64]; /* empty if the driver gives none */
        } error;
    };
    char text[1024];
};
