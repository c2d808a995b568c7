/* What an error code from the driver means for the probe. */
#pragma once

#include "model/probe.h"

/* Sets the cause of a fault whose call and error are known, and returns the reason.
 * `device` is NULL before any GPU is chosen; `visible` is CUDA_VISIBLE_DEVICES, or NULL. */
const char *driver_error_explain(struct arena *arena, struct probe_fault *fault,
                                 const char *libcuda, const struct probe_device *device,
                                 const char *visible);

const char *driver_no_device(struct arena *arena, const char *visible);
