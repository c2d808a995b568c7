/* Names the processes that NVML lists for a GPU. */
#pragma once

#include "model/probe.h"

/* Completes and sorts the holders. `minor` is the N of the GPU's /dev/nvidiaN, or -1. */
void gpu_holders_name(struct arena *arena, struct gpu_memory *memory, int minor);
