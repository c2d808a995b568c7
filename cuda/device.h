/* What the driver says about one GPU, and the peak rate that follows. */
#pragma once

#include "driver.h"

struct device {
    int handle;
    int major, minor, multiprocessors, clock_khz, compute_mode;
    char name[128];
    char bus_id[32];
};

bool device_identify(struct driver *driver, int ordinal, struct device *device);

/* Reciprocal square roots per second; 0 for a generation that is not known. */
double device_peak(const struct device *device);
