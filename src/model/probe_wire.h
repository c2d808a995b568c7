/* The records that cudiag-probe sends to cudiag. They have a descriptor to themselves, since
 * drivers and preloaded libraries print what they like. */
#pragma once

#include <stdint.h>

/* If it is set, a GPU that admits one process only is left to the job. */
#define PROBE_SPARE_VARIABLE "CUDIAG_PROBE_SPARE_EXCLUSIVE"

/* A crash or a hang in a step of this name is NVML's, and says nothing of the GPU. */
#define PROBE_NVML_STEP "nvml"

/* When the probe asks who holds a GPU's memory. */
enum probe_nvml_use { PROBE_NVML_NEVER, PROBE_NVML_IF_REFUSED, PROBE_NVML_ALWAYS };

enum {
    PROBE_WIRE_FD = 3,
    PROBE_WIRE_MAGIC = 0x63647003 /* the low byte counts changes of layout */
};

enum probe_record_kind {
    PROBE_RECORD_STEP,       /* a step begins and the last ends; text: its name */
    PROBE_RECORD_UNLOADABLE, /* text: dlerror's */
    PROBE_RECORD_LIBRARY,    /* text: libcuda's path, with links resolved */
    PROBE_RECORD_VERSION,    /* number: 1000 * major + 10 * minor of CUDA */
    PROBE_RECORD_COUNT,      /* number: visible GPUs */
    PROBE_RECORD_DEVICE,     /* identity; text: the GPU's name */
    PROBE_RECORD_NO_NVML,    /* text: why */
    PROBE_RECORD_HOLDER,     /* holder */
    PROBE_RECORD_MEMORY,     /* memory; it follows the GPU's last holder */
    PROBE_RECORD_SPARED,     /* this GPU is left to the job */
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
