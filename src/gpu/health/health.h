/* Holds what --probe=full has read against what the hardware should give. */
#pragma once

#include "gpu/probe_reader.h"

/* Both add checks to each GPU, and give it the first that fails as its fault. `readings` has an
 * entry for each GPU. */
void health_check_gpus(struct arena *arena, struct probe *probe,
                       const struct gpu_readings *readings);
/* This one comes last, and also marks the outliers. */
void health_check_copies(struct arena *arena, struct probe *probe,
                         const struct gpu_readings *readings);
