/* Turns the records of cudiag-probe into a struct probe. */
#pragma once

#include "model/probe.h"
#include "model/probe_wire.h"

/* NaN for one that has not come. */
struct gpu_readings {
    double at[READING_KINDS];
};

struct peer_copy {
    struct probe_device *source, *target;
};

struct probe_reader {
    struct arena *arena;
    struct probe *probe;
    const char *libcuda;         /* the name that was asked for */
    struct strings environment;  /* the probe's */
    struct probe_device *device; /* that of the current step, or NULL */
    struct probe_device
        *only_device;              /* if the child is for one GPU, all its steps are that one's */
    struct gpu_readings *readings; /* of each GPU, under --probe=full */
    struct probe_step *step;       /* NULL before the first */
    int64_t step_start_ns;
    struct probe_device *target;  /* of the copy that is going on, or NULL */
    struct peer_copy failed_copy; /* its fault is with its source */
    struct gpu_memory memory;     /* the holders so far */
    bool in_nvml;                 /* in a call of it */
    bool complete;                /* the last record has come */
};

void probe_reader_add(struct probe_reader *reader, const struct probe_record *record);
void probe_reader_end_step(struct probe_reader *reader, int64_t now_ns);

/* Charges a fault to the current step and its GPU, unless an earlier one already explains it. */
void probe_reader_fault(struct probe_reader *reader, struct probe_fault fault, const char *reason);
