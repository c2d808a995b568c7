/* The part of --probe=full that moves data: to and from the host, and between each pair of GPUs. */
#pragma once

#include "../nvml.h"

void copies_run(struct driver *driver, struct nvml *nvml, const int *ordinals, int count);
