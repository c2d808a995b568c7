/* --no-run --for-node, for a program that uses CUDA. */
#pragma once

#include "model/evidence.h"

/* Puts the GPU and the driver of a saved report in the place of this machine's. */
void gpu_use_other_node(struct arena *arena, const struct evidence *node,
                        struct evidence *evidence);
