/* The plain probe of one GPU: a context, and the energy grid against the CPU's. */
#pragma once

#include "device.h"
#include "job.h"

struct grid {
    struct kernel kernel;
    struct job job;
    double evals_per_second;
};

/* Tells cudiag what the GPU is, or why that failed. */
bool grid_identify(struct driver *driver, int ordinal, struct device *device);

/* `then`, unless it is NULL, goes on in the same context; it is false if a call of the driver
 * failed. Returns the CUresult of the call that failed, or 0. */
int grid_probe(struct driver *driver, const struct device *device,
               bool (*then)(struct grid *grid, void *argument), void *argument);
