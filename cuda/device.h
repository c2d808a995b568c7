/* What the driver says about one GPU, and the peak rate that follows. */
#pragma once

#include "driver.h"

struct device {
    int ordinal, handle;
    int major, minor, multiprocessors, clock_khz, compute_mode;
    int memory_khz, bus_bits, l2_bytes, is_integrated;
    char name[128];
    char bus_id[32];
    char uuid[40]; /* under MIG, that of the MIG device; empty before CUDA 11.4 */
};

bool device_identify(struct driver *driver, int ordinal, struct device *device);

bool device_admits_one_process(const struct device *device);

/* Reciprocal square roots per second; 0 for a generation that is not known. */
double device_peak(const struct device *device);
/* Bytes per second that its memory bus can carry; 0 if that is not known. */
double device_memory_peak(const struct device *device);
