/* The part of --probe=full that a GPU does by itself, and so all GPUs at once. */
#pragma once

#include "../nvml.h"

/* `nvml` is NULL if it must not be asked. */
void checks_run(struct driver *driver, struct nvml *nvml, int ordinal);
