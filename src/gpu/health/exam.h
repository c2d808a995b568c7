/* One GPU with its readings, and how its checks are written. */
#pragma once

#include "model/probe.h"
#include "model/probe_wire.h"

struct gpu_exam {
    struct arena *arena;
    const struct probe *probe;
    struct probe_device *device;
    const double *readings; /* by enum probe_reading; NaN if not had */
};

/* What a rate is held against. */
struct rate_limits {
    double peak;         /* NaN if not known */
    const char *basis;   /* as in "3052 GB/s, where its bus carries 3352 GB/s" */
    double warns, fails; /* under these parts of the peak */
};

struct gpu_check *exam_add(const struct gpu_exam *exam, const char *name, enum check_status status,
                           const char *format, ...) __attribute__((format(printf, 4, 5)));
/* For a test that has no result. `why` is said if the GPU has no fault that accounts for it. */
void exam_skip(const struct gpu_exam *exam, const char *name, const char *why);
/* A test that counts wrong words. `what` was done. */
void exam_add_count(const struct gpu_exam *exam, const char *name, double wrong, const char *what);
struct gpu_check *exam_add_rate(const struct gpu_exam *exam, const char *name, double rate,
                                struct rate_limits limits);
